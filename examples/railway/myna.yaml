# The railway enquiry. Start the daemon, then the program that answers, and open http://127.0.0.1:8573
#   myna serve -c examples/railway/myna.yaml
#   python3 examples/railway/enquiry.py
grammars:
  enquiry: enquiry.yaml
  destination: ask-destination.yaml
  travellers: ask-travellers.yaml
