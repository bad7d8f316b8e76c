# The default segmenter, first round. Paths start at --photos; the model card credits them.
sources:
  - {path: seals/field/train.json, weight: 3, backdrop: 1}
  - {path: seals/web/proposed.json, weight: 4, unlabelled: [person, boat]}
  - {path: no-seals/people-boats-animals/annotations.json, weight: 2.2, backdrop: 0.4}
  - {path: no-seals/shores, weight: 1, unlabelled: [person, boat], backdrop: 4}
  - {path: no-seals/coast, weight: 1, unlabelled: [person, boat], backdrop: 2.5}
  - {path: no-seals/trail-camera, weight: 0.7, unlabelled: [person, other_animal], backdrop: 1}
  - {path: no-seals/gulls, weight: 0.1, unlabelled: [other_animal], backdrop: 0.2}
sheets:
  - {path: seals/saimaa-cutouts/sheet1.png, columns: 6, rows: 4}
  - {path: seals/saimaa-cutouts/sheet2.png, columns: 6, rows: 4}
  - {path: seals/saimaa-cutouts/sheet3.png, columns: 6, rows: 2}
review: segmenter-review.yaml
held_out: 0.1
pasted: 0.42
rendered: 0.04
frames: 6000
steps: 7000
rate: 0.003
