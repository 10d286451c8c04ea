# Single words in Bangla. examples/README.md has the recipe.
language: bn
intents:
  digit: ["{digit}"]
  city: ["{city}"]
  answer: ["{answer}"]
  service: ["{service}"]
slots:
  digit: {range: [0, 9]}
  city: [ঢাকা, চট্টগ্রাম, খুলনা, রাজশাহী, সিলেট, বরিশাল, রংপুর, কুমিল্লা, যশোর, বগুড়া]
  answer: [হ্যাঁ, না, আবার, বাতিল, সাহায্য]
  service: [টিকিট, ভাড়া, সময়, ট্রেন, বাস, হাসপাতাল, ডাক্তার, পুলিশ, ব্যাংক, বাজার]
