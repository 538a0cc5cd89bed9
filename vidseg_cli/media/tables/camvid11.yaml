# SegNet's 11 classes of CamVid. The grouping of the original colours was checked on the `val`
# masks. LaneMkgsNonDriv, ParkingBlock, RoadShoulder and SUVPickupTruck are not in those, and go
# with their nearest class; the other absent colours are void.
classes:
  - name: sky
    colours:
      - [128, 128, 128]  # Sky
  - name: building
    colours:
      - [128, 0, 0]  # Building
      - [64, 192, 0]  # Wall
  - name: pole
    colours:
      - [192, 192, 128]  # Column_Pole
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
  - name: pedestrian
    colours:
      - [64, 64, 0]  # Pedestrian
  - name: bicyclist
    colours:
      - [0, 128, 192]  # Bicyclist
void:
  values: [255, 11]
  colours:
    - [0, 0, 0]  # Void
    - [64, 128, 64]  # Animal
    - [192, 0, 128]  # Archway
    - [0, 128, 64]  # Bridge
    - [64, 0, 192]  # CartLuggagePram
    - [192, 128, 64]  # Child
    - [192, 0, 192]  # MotorcycleScooter
    - [128, 64, 64]  # OtherMoving
    - [0, 0, 64]  # TrafficCone
    - [192, 64, 128]  # Train
    - [64, 0, 64]  # Tunnel
