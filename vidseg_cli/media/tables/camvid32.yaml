# CamVid's original colours: 31 classes and Void.
classes:
  - {name: Animal, colour: [64, 128, 64]}
  - {name: Archway, colour: [192, 0, 128]}
  - {name: Bicyclist, colour: [0, 128, 192]}
  - {name: Bridge, colour: [0, 128, 64]}
  - {name: Building, colour: [128, 0, 0]}
  - {name: Car, colour: [64, 0, 128]}
  - {name: CartLuggagePram, colour: [64, 0, 192]}
  - {name: Child, colour: [192, 128, 64]}
  - {name: Column_Pole, colour: [192, 192, 128]}
  - {name: Fence, colour: [64, 64, 128]}
  - {name: LaneMkgsDriv, colour: [128, 0, 192]}
  - {name: LaneMkgsNonDriv, colour: [192, 0, 64]}
  - {name: Misc_Text, colour: [128, 128, 64]}
  - {name: MotorcycleScooter, colour: [192, 0, 192]}
  - {name: OtherMoving, colour: [128, 64, 64]}
  - {name: ParkingBlock, colour: [64, 192, 128]}
  - {name: Pedestrian, colour: [64, 64, 0]}
  - {name: Road, colour: [128, 64, 128]}
  - {name: RoadShoulder, colour: [128, 128, 192]}
  - {name: Sidewalk, colour: [0, 0, 192]}
  - {name: SignSymbol, colour: [192, 128, 128]}
  - {name: Sky, colour: [128, 128, 128]}
  - {name: SUVPickupTruck, colour: [64, 128, 192]}
  - {name: TrafficCone, colour: [0, 0, 64]}
  - {name: TrafficLight, colour: [0, 64, 64]}
  - {name: Train, colour: [192, 64, 128]}
  - {name: Tree, colour: [128, 128, 0]}
  - {name: Truck_Bus, colour: [192, 128, 192]}
  - {name: Tunnel, colour: [64, 0, 64]}
  - {name: VegetationMisc, colour: [192, 192, 0]}
  - {name: Wall, colour: [64, 192, 0]}
void:
  colours: [[0, 0, 0]]
