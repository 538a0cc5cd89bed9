# The CRF as Cheng and Ahuja state it: their weights, and terms that ignore the sizes of regions.
# They give no colour scale, clique weight or way to prune labels; those here are ours.
crf:
  weigh_by_size: false
  unary_weight: 1000
  spatial_weight: 50
  temporal_weight: 50
  colour_share: 0.5
  colour_scale: 30
  compactness: 0
  clique_weight: 30
  tube_size: 1200
  moves: both
  refine: false
