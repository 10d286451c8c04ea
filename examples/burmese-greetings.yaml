# Greetings in Burmese. examples/README.md has the recipe.
language: my
intents:
  hello: [မင်္ဂလာပါ]
  howAreYou: [နေကောင်းလား]
  fine: [နေကောင်းပါတယ်]
  haveYouEaten: [ထမင်းစားပြီးပြီလား]
  eaten: [စားပြီးပါပြီ]
  whereTo: [ဘယ်သွားမလို့လဲ]
  name: [နာမည်ဘယ်လိုခေါ်လဲ]
  pleased: [တွေ့ရတာဝမ်းသာပါတယ်]
  thanks: ["ကျေးဇူးတင်ပါတယ်"]
  goodbye: [သွားတော့မယ်, နောက်မှတွေ့မယ်]
