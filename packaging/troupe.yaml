# For troupe.service and troupe-node.service. /usr/share/doc/troupe/config/troupe.yaml has every key.
whisper:
  model: auto

server:
  host: 127.0.0.1 # Any other address needs TROUPE_API_KEY, in /etc/troupe/env.
  port: 8000
  wyoming_port: off # Such as 10300, for Home Assistant.
