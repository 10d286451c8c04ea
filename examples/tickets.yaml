# A ticket machine. Try: myna grammar sample examples/tickets.yaml
language: en
intents:
  fare:
    - "how much is a [{kind}] ticket to {station:destination} [for {count} (person|people)]"
  buy:
    - "<request> {count} [{kind}] ticket[s] to {station:destination} [please]"
  confirm: [yes, yes please]
  cancel: [no, cancel]
rules:
  request: (i'd like|i want|can i have)
slots:
  kind: [single, return]
  count: {range: [1, 99]}
  station:
    - leeds
    - keighley
    - manchester
    - {say: "(new street|birmingham)", value: BHM}
display: # for the kiosk page
  title: Tickets
  greeting: Where would you like to go?
  examples: ["How much is a ticket to Leeds?", I'd like two return tickets to Manchester, Cancel]
  intents: {buy: Your tickets}
  slots: {destination: To, kind: Ticket, count: How many}
  values: {destination: {BHM: Birmingham}}
pronunciations:
  keighley: K IY TH L IY
