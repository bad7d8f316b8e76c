# A model's review of the proposed and mined outlines, by the photos' SHA-256.

# Two seals in one outline, one seal in two, or a bird or stone outlined as a seal.
left_out: [
  "0258a4ba19b5", "0894e49c1e53", "0b0087195cff", "0b686ac5b5a1", "0d93c53b9725", "0f0b0b3c7f01",
  "10bcc573812d", "1179354c86f2", "13453637b3dc", "183b6eba4049", "1a80a3593321", "1ea61376db5e",
  "24495a8c945d", "2522bd5350b8", "29260b4d7863", "2a5a79fa9102", "30afc9916768", "3ae0971e69fa",
  "3b4c6229c048", "44537b62fa8e", "46de48544d02", "49e39f1e8ebe", "4b16f086acb4", "4b68129c302c",
  "4d37352d4b67", "51a93b1a0cb9", "54af76feb09b", "67df961f53b8", "6ef7936355e8", "7021a0e7b5c2",
  "80264344293b", "810cd8453107", "840245852088", "8b96fc86cc7c", "8d7184126961", "9505e4308ccb",
  "997d80df5aa6", "9a5bc114a6cd", "9b01c4221412", "9bbd1aed5180", "9d47173ed9f6", "9fa4f6f15637",
  "a4af32ff2dc2", "a665763aa538", "a785a9aea608", "ad8beb57d687", "b0f642927b2b", "b1c1ebee0071",
  "b3fa3b1003e0", "c56961924e9e", "c61c6afdf5ef", "c95a8986635c", "cfb8bf532683", "d049762c335a",
  "d8eff3cf7a15", "dbc8f30ba3ec", "dce2d8f05c7e", "e199ff6aa512", "e1bad8227b99", "e3631162396a",
  "e3a1e5c5a799", "e3e53e2c3368", "e848f60de926", "f18e85999d47", "f1a66f7a4d7e", "fcebc83b08f1",
  "fd3478cf098d", "fd437fe7535e", "fd4b7d4c5b20", "fdd11e0fedcf", "fed22e4036aa",
  # Real seals or otters among the mined coasts and landscapes.
  "04076971ef64", "0fb8ae495aa8", "0fe23fb2ec29", "148d2e5f43cc", "190aee1aadbc", "1c98bd3459e1",
  "37f27302b1f6", "388809947e5c", "55fa2a49cd78", "5748699889d9", "5edcc2acca83", "81294c5f001a",
  "881a2d142322", "8a4cc9b9b716", "90cbb9664d88", "a8d2acfe2731", "b0fd63252318", "baa5ec7b9bc4",
  "d98cc383e418", "da5a7dbdfe7b", "eb56898fab85", "fbbd4da39729", "fef3fdc5b983",
  "234342cb12ee", "5b70f2f852ce", "7eadb5aff125", "e75f7e433802"
]

# The outlines are right, but other seals in the photo have none.
seals_missed: [
  "06319207d9e8", "1363d4fc8031", "1835011045e1", "18518df90179", "1b47194375e8", "1f64ff56fea7",
  "1febab7fdef3", "215dc5012e8f", "28bced3a328a", "2ccc6764ceb0", "3546980761f2", "35ca491e3fe1",
  "3632b0d5c4e1", "46783852c0ea", "6520f7e6d93b", "6568aa1fad74", "67bf322a982d", "6dec760f5e80",
  "775fb59f4389", "78bcd32fe9ba", "7c1526c3ed1d", "8328ab21e144", "8599c6be5ae2", "85ab947ec6d6",
  "890c173c1850", "8b49b1bd9f2d", "8f45b779785c", "9d06646365df", "a5a0bfd3c825", "a75b1c7dda38",
  "a90f7670fe16", "ac62d2c2e97b", "acbd8660ee8c", "ad1d8ca7d035", "b02b83ea8e26", "b110d7aa9ec7",
  "b8daf7c484fd", "bb305f38c344", "c396825e7e70", "c59891305f6c", "c64c2a740780", "c7505ca9881a",
  "d814b849914b", "d8e7d961f285", "e28339311fa7", "e39d3a776b6a", "e5eaefd74962", "ef65c708c8ef",
  "f20236039dff", "f39324ce175d", "f84ddfde3f27", "fbce3cac4959", "fc19843be4ba", "fc8d9fd36421"
]
