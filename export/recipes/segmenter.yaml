# The default segmenter. The model card says how the files under more/ are made.
sources:
  - {path: seals/field/train.json, weight: 2.2, backdrop: 0.6}
  - {path: seals/web/proposed.json, weight: 3, unlabelled: [person, boat]}
  - {path: more/seals.json, weight: 3, unlabelled: [seal, person, boat]}
  - {path: no-seals/people-boats-animals/annotations.json, weight: 2.2, backdrop: 0.4, held_out: 0.2}
  - {path: more/pedestrians.json, weight: 0.6, unlabelled: [person]}
  - {path: more/animals.json, weight: 2, unlabelled: [person, boat, other_animal], backdrop: 0.2}
  - {path: no-seals/shores, weight: 0.5, unlabelled: [person, boat], backdrop: 2}
  - {path: no-seals/coast, weight: 0.5, unlabelled: [person, boat], backdrop: 0.5}
  - {path: no-seals/inland, weight: 2, unlabelled: [person, boat], backdrop: 4}
  - {path: no-seals/trail-camera, weight: 0.7, unlabelled: [person, other_animal], backdrop: 1}
  - {path: no-seals/gulls, weight: 0.2, unlabelled: [other_animal], backdrop: 0.2}
  - {path: more/stones.json, weight: 1.2, unlabelled: [person, boat], backdrop: 1}
  - {path: more/coasts.json, weight: 1.5, unlabelled: [person, boat, other_animal], backdrop: 1}
  - {path: more/landscapes.json, weight: 2.5, unlabelled: [person, boat, other_animal], backdrop: 3}
  - {path: fixed-cameras/train/forest-snow, weight: 0.3, backdrop: 0.6, held_out: 0}
  - {path: fixed-cameras/train/brook-1, weight: 0.3, backdrop: 0.4, held_out: 0}
  - {path: fixed-cameras/train/beach-2, weight: 0.2, backdrop: 0.4, held_out: 0}
  - {path: fixed-cameras/train/mountains, weight: 0.1, backdrop: 0.3, held_out: 0}
  # Whole cameras are held out, to choose the thresholds on.
  - {path: fixed-cameras/train/brook-2, held_out: 1}
  - {path: fixed-cameras/train/beach-3, held_out: 1}
  - {path: fixed-cameras/train/weir, held_out: 1}
sheets:
  - {path: seals/saimaa-cutouts/sheet1.png, columns: 6, rows: 4}
  - {path: seals/saimaa-cutouts/sheet2.png, columns: 6, rows: 4}
review: segmenter-review.yaml
held_out: 0.1
pasted: 0.5
rendered: 0.025
batch: 64
steps: 2470
rate: 0.002
