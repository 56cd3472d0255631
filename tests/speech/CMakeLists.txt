troupe_test(device_news SOURCES device_news_test.cpp LINKS Troupe::backends)
