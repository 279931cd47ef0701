# The corpora that come with music21. docs/corpora.md explains the keys.

jigs:
  description: Jig or not? The experiment from Michael Cuthbert's class at MIT, on 212 tunes
  citation: &ryan William Bradbury Ryan, Ryan's Mammoth Collection (Boston, 1883), from music21's corpus
  licence: &bundled Distributed with music21; see the licence notes in its corpus folder
  source: music21:ryansMammoth
  first: 500
  label: name:(?i)jig
  labels: {jig: []}
  unlabelled: other
  at_most: {other: 85}

ryan-types:
  description: The five commonest dance types of Ryan's collection, by the R field
  citation: *ryan
  licence: *bundled
  source: music21:ryansMammoth
  label: field:R
  labels: {reel: [], hornpipe: [], jig: [], strathspey: [], clog: []}
  classes: [reel, hornpipe, jig, strathspey, clog]

oneill-types:
  description: Airs, jigs, slip jigs, reels and hornpipes of O'Neill's collection, by the R field
  citation: Francis O'Neill, O'Neill's Music of Ireland (Chicago, 1903), from music21's corpus
  licence: *bundled
  source: music21:oneills1850
  label: field:R
  labels: {air: [], jig: [double jig], slip jig: [slipjig], reel: [], hornpipe: []}
  classes: [air, jig, slip jig, reel, hornpipe]

essen:
  description: The Essen folk songs, without labels
  citation: &essen Helmut Schaffrath, The Essen Folksong Collection, in ABC by Seymour Schlien, from music21's corpus
  licence: &essen-licence Non-commercial use only; see license.txt in music21's essenFolksong folder
  source: music21:essenFolksong

essen-china-germany:
  description: Chinese (Han) against German (Erk) folk songs of the Essen collection
  citation: *essen
  licence: *essen-licence
  source: music21:essenFolksong
  include: ["han*.abc", "erk*.abc"]
  label: name:^(han|erk)
  labels: {China: han, Germany: erk}

bach-monteverdi:
  description: Bach's chorales against Monteverdi's madrigals, which different editors encoded
  citation: Chorales by J. S. Bach and madrigals by Claudio Monteverdi, from music21's corpus
  licence: *bundled
  source: "music21:"
  include: ["bach/*", "monteverdi/*"]
  label: folder
  labels: {Bach: [], Monteverdi: []}

palestrina-movements:
  description: Which movement of the Mass? Palestrina's, in kern
  citation: Masses by Giovanni Pierluigi da Palestrina, from music21's corpus
  licence: *bundled
  source: music21:palestrina
  label: name:^([A-Za-z]+)

ciconia:
  description: Ciconia or a contemporary? Sacred pieces, without the three whose attribution is open
  citation: Polyphonic Music of the Fourteenth Century, volumes 12, 13, 23 and 24, from music21's corpus
  licence: *bundled
  source: music21:trecento
  include: ["PMFC_12*", "PMFC_13*", "PMFC_23*", "PMFC_24*"]
  exclude: ["PMFC_24_20*", "PMFC_24_21*", "PMFC_24_22*"]
  label: name:^PMFC_(24)
  labels: {Ciconia: "24"}
  unlabelled: other
