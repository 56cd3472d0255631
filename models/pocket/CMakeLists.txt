troupe_library(pocket_network
  SOURCES causal_convolution.cpp flow.cpp language_model.cpp mimi.cpp seanet.cpp transformer.cpp
  LINKS Troupe::layers)
