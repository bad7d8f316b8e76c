# The default segmenter, third round: on from the second, with more distant seals.
sources:
  - {path: seals/field/train.json, weight: 3, backdrop: 1}
  - {path: seals/web/proposed.json, weight: 3, unlabelled: [person, boat]}
  - {path: no-seals/people-boats-animals/annotations.json, weight: 2.2, backdrop: 0.4}
  - {path: no-seals/shores, weight: 1, unlabelled: [person, boat], backdrop: 4}
  - {path: no-seals/coast, weight: 1, unlabelled: [person, boat], backdrop: 2.5}
  - {path: no-seals/trail-camera, weight: 1.2, unlabelled: [person, other_animal], backdrop: 1}
  - {path: no-seals/gulls, weight: 0.2, unlabelled: [other_animal], backdrop: 0.2}
  - {path: more/coasts.json, weight: 3.5, unlabelled: [person, boat, other_animal], backdrop: 4}
  - {path: more/animals.json, weight: 2, unlabelled: [person, boat], backdrop: 0.3}
  - {path: more/seals.json, weight: 1.5, unlabelled: [seal, person, boat]}
sheets:
  - {path: seals/saimaa-cutouts/sheet1.png, columns: 6, rows: 4}
  - {path: seals/saimaa-cutouts/sheet2.png, columns: 6, rows: 4}
  - {path: seals/saimaa-cutouts/sheet3.png, columns: 6, rows: 2}
review: segmenter-review.yaml
held_out: 0.1
pasted: 0.42
rendered: 0.04
continues: true
distant: 0.22
frames: 7000
steps: 2200
rate: 0.0009
