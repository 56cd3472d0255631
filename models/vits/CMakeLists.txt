troupe_library(vits_network
  SOURCES durations.cpp flow.cpp network.cpp text_encoder.cpp vocoder.cpp LINKS Troupe::layers)
