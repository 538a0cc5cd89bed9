# Video Graph-Shifts as Chen and Corso ran it: one boosting tree without context, a plain Potts
# term, and links that start at the same position and are all trusted. The paper gives no weights;
# these were chosen on CamVid `val`. Use it with both train-pbt and segment-vgs.
pbt:
  stages: 1
  trees: 1
  sharpness: 1
  ambiguity: 0.1
  views: 1
  candidates: 1
vgs:
  potts_weight: 1
  edge_floor: 1
  temporal_weight: 0.25
  small_class_ease: 0
  link_start: same
  link_stiffness: 0
  tolerance: null
  smoothing: 0
  memory: 0
  look_ahead: 0
  grouping: frame
  rounds: 1
