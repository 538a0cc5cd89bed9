# The classes of cityscapes19, by label id (*_labelIds.png).
classes:
  - {name: road, value: 7, colour: [128, 64, 128]}
  - {name: sidewalk, value: 8, colour: [244, 35, 232]}
  - {name: building, value: 11, colour: [70, 70, 70]}
  - {name: wall, value: 12, colour: [102, 102, 156]}
  - {name: fence, value: 13, colour: [190, 153, 153]}
  - {name: pole, value: 17, colour: [153, 153, 153]}
  - {name: traffic light, value: 19, colour: [250, 170, 30]}
  - {name: traffic sign, value: 20, colour: [220, 220, 0]}
  - {name: vegetation, value: 21, colour: [107, 142, 35]}
  - {name: terrain, value: 22, colour: [152, 251, 152]}
  - {name: sky, value: 23, colour: [70, 130, 180]}
  - {name: person, value: 24, colour: [220, 20, 60]}
  - {name: rider, value: 25, colour: [255, 0, 0]}
  - {name: car, value: 26, colour: [0, 0, 142]}
  - {name: truck, value: 27, colour: [0, 0, 70]}
  - {name: bus, value: 28, colour: [0, 60, 100]}
  - {name: train, value: 31, colour: [0, 80, 100]}
  - {name: motorcycle, value: 32, colour: [0, 0, 230]}
  - {name: bicycle, value: 33, colour: [119, 11, 32]}
void:
  values: [0, 1, 2, 3, 4, 5, 6, 9, 10, 14, 15, 16, 18, 29, 30]
  colours: [[0, 0, 0], [111, 74, 0], [81, 0, 81], [250, 170, 160], [230, 150, 140], [180, 165, 180],
            [150, 100, 100], [150, 120, 90], [0, 0, 90], [0, 0, 110]]
