# A Mandarin ticket machine. Try: myna grammar parse examples/mandarin-tickets.yaml 我要两张去北京的票
language: cmn
intents:
  buy:
    - "<request>{count}张[去|到]{station:destination}的[{seat}][车]票"
  fare:
    - "[请问](去|到){station:destination}[的票]多少钱"
  platform:
    - "[请问]{1..999:train}次[列]车在(几号|哪个)站台"
  confirm: [是的, 对, 好的]
  cancel: [不对, 取消]
rules:
  request: (我要|我想买|请给我)
slots:
  seat: [硬座, 硬卧, 一等座, 二等座]
  count: {range: [1, 20]}
  station:
    - 北京
    - 上海
    - 重庆
    - 长沙
    - 山西 # only tone tells these two apart
    - 陕西
    - 六安
    - {say: "(台北|台北车站)", value: TPE}
pronunciations:
  六安: lu4 an1
