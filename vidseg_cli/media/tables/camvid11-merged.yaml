# CamVid's 32 colours in 11 classes, with only Void left out, as in MathWorks' example.
classes:
  - name: sky
    colours:
      - [128, 128, 128]  # Sky
  - name: building
    colours:
      - [128, 0, 0]  # Building
      - [64, 192, 0]  # Wall
      - [192, 0, 128]  # Archway
      - [0, 128, 64]  # Bridge
      - [64, 0, 64]  # Tunnel
  - name: pole
    colours:
      - [192, 192, 128]  # Column_Pole
      - [0, 0, 64]  # TrafficCone
  - name: road
    colours:
      - [128, 64, 128]  # Road
      - [128, 0, 192]  # LaneMkgsDriv
      - [192, 0, 64]  # LaneMkgsNonDriv
  - name: sidewalk
    colours:
      - [0, 0, 192]  # Sidewalk
      - [64, 192, 128]  # ParkingBlock
      - [128, 128, 192]  # RoadShoulder
  - name: tree
    colours:
      - [128, 128, 0]  # Tree
      - [192, 192, 0]  # VegetationMisc
  - name: sign
    colours:
      - [192, 128, 128]  # SignSymbol
      - [128, 128, 64]  # Misc_Text
      - [0, 64, 64]  # TrafficLight
  - name: fence
    colours:
      - [64, 64, 128]  # Fence
  - name: car
    colours:
      - [64, 0, 128]  # Car
      - [192, 128, 192]  # Truck_Bus
      - [64, 128, 192]  # SUVPickupTruck
      - [192, 64, 128]  # Train
      - [128, 64, 64]  # OtherMoving
  - name: pedestrian
    colours:
      - [64, 64, 0]  # Pedestrian
      - [192, 128, 64]  # Child
      - [64, 0, 192]  # CartLuggagePram
      - [64, 128, 64]  # Animal
  - name: bicyclist
    colours:
      - [0, 128, 192]  # Bicyclist
      - [192, 0, 192]  # MotorcycleScooter
void:
  values: [255, 11]
  colours:
    - [0, 0, 0]  # Void
