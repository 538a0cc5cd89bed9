pbt:
  seed: 0
  side: 360
  stages: 3
  coarse_stages: 2
  trees: 4
  depth: 11
  rounds: 64
  max_error: 0.48
  sharpness: 3.0
  ambiguity: 0.35
  features: 1536
  candidates: 3
  samples: 1200000
  node_samples: 10000
  min_samples: 200
  balance: 0.45
  views: 6
  mirror_from: 30
vgs:
  solver: vgs
  seed: 0
  max_side: 1080
  unary_weight: 1.0
  probability_floor: 0.012
  potts_weight: 2.0
  edge_contrast: 0.9
  edge_floor: 0.02
  temporal_weight: 1.5
  small_class_ease: 0.22
  link_falloff: 0.014
  link_stiffness: 90
  link_start: flow
  tolerance: 0.6
  smoothing: 0.75
  smoothing_contrast: 0.45
  memory: 0.55
  foresight: 0.84
  look_ahead: 6
  keyframe_weight: 4.0
  keyframe_reach: 40
  grouping: boundaries
  rounds: 3
  fresh_every: 1
crf:
  leaf_size: 240.0
  tube_size: 60000.0
  max_side: 1080
  flow_side: 80
  overlap: 0.5
  colour_scale: 6.0
  weigh_by_size: true
  unary_weight: 240.0
  compactness: 0.25
  spatial_weight: 22.0
  temporal_weight: 130.0
  colour_share: 0.5
  clique_weight: 50.0
  spatial_cliques: true
  moves: expansion
  refine: true
  cycles: 1
  chunk: 8
input:
  start: 0
  end: null
  every: 1
  allow_truncated: false
scores:
  layout: auto
  kind: auto
network:
  width: null
  height: null
  scale: 255.0
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
  channels: rgb
  output: null
pairing:
  by: stem
  offset: 0
  resize: false
output:
  style: palette
render:
  opacity: 0.5
  max_side: 1080
  quality: 20
  sheet_frames: 12
