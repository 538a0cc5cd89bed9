# Masks of 0 and 1, of 0 and 255, or with anti-aliased edges. Nothing is void.
classes:
  - {name: background, colour: [0, 0, 0]}
  - {name: foreground, colour: [255, 255, 255]}
soft_edges: true
