# Railway enquiries in Hindi: myna recognize -g examples/hindi-railway.yaml --mic
language: hi
intents:
  fare:
    - "<route> [{class} का] (किराया|भाड़ा) (कितना|क्या) (है|होगा|लगेगा)"
    - "{station:destination} (का|तक का|के लिए) [{class} का] टिकट कितने का (है|मिलेगा)"
  availability:
    - "[क्या] [<when>] {train} में [{class} (की|में)] [{count}] (सीट|सीटें|बर्थ|जगह) (है|हैं|मिलेगी|खाली है|उपलब्ध है)"
    - "[क्या] {train} का [{class} का] टिकट <when> मिल सकता है"
  trains:
    - "<route> [<when>] कौन सी (गाड़ी|ट्रेन) (है|जाती है|मिलेगी)"
    - "<route> (अगली|पहली|आखिरी) (गाड़ी|ट्रेन) कब है"
  departure: ["{train} [{station:origin} से] (कब|कितने बजे) (छूटती है|चलती है|जाएगी)"]
  arrival: ["{train} [{station:destination}] (कब|कितने बजे) (पहुँचती है|पहुँचेगी|आएगी)"]
  platform: ["{train} किस प्लेटफॉर्म (पर आएगी|से जाएगी)"]
  delay: ["[क्या] {train} (समय पर|देर से) [चल रही] है"]
rules:
  route: "{station:origin} से {station:destination} [(तक|के लिए)]"
  when: "({day} [(को|के लिए)]|{date} (तारीख|{month}) (को|के लिए))"
slots:
  station:
    - {say: "[नई] दिल्ली", value: NDLS}
    - {say: "(मुंबई|बंबई)", value: CSMT}
    - {say: "(हावड़ा|कोलकाता)", value: HWH}
    - {say: चेन्नई, value: MAS}
    - {say: बेंगलुरु, value: SBC}
    - {say: हैदराबाद, value: HYB}
    - {say: अहमदाबाद, value: ADI}
    - {say: पुणे, value: PUNE}
    - {say: जयपुर, value: JP}
    - {say: लखनऊ, value: LKO}
    - {say: कानपुर, value: CNB}
    - {say: "(वाराणसी|बनारस)", value: BSB}
    - {say: पटना, value: PNBE}
    - {say: भोपाल, value: BPL}
    - {say: अमृतसर, value: ASR}
    - {say: "जम्मू [तवी]", value: JAT}
    - {say: तिरुवनंतपुरम, value: TVC}
  train: ["राजधानी [एक्सप्रेस]", "शताब्दी [एक्सप्रेस]", "दुरंतो [एक्सप्रेस]", गरीब रथ, वंदे भारत, पंजाब मेल, "गीतांजलि [एक्सप्रेस]"]
  class:
    - {say: "(फर्स्ट एसी|एसी फर्स्ट क्लास)", value: 1A}
    - {say: "(सेकंड एसी|एसी टू टियर)", value: 2A}
    - {say: "(थर्ड एसी|एसी थ्री टियर)", value: 3A}
    - {say: "स्लीपर [क्लास]", value: SL}
    - {say: जनरल, value: GN}
  day: [आज, कल, परसों, सोमवार, मंगलवार, बुधवार, गुरुवार, शुक्रवार, शनिवार, रविवार]
  month: [जनवरी, फरवरी, मार्च, अप्रैल, मई, जून, जुलाई, अगस्त, सितंबर, अक्टूबर, नवंबर, दिसंबर]
  date: {range: [1, 31]}
  count: {range: [1, 6]}
