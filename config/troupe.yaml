# Every key, with the library's default; docs/reference.md has the few that a command changes.
# Give a file like this one to `--config` or `troupe::read_config`; it needs only the keys that
# differ. Times take ms, s, min or h, and sizes B, kB, MB, GB, KiB, MiB or GiB.

# Requests that have not ended. One more is refused as overloaded.
max_requests: 100000
# Requests or segments in one batch. Others wait for a place. 0 is what suits each model and its
# device: 16 on a CPU.
max_batch: 0
# Segments, beyond its batch, that are cut ahead for each replica of a staged model. Other input
# waits uncut. With several callers, half as many again are cut as this and the batch together.
segments_ahead: 4
# Segments of one request that are cut and not yet joined. 0 is three quarters of the batch limits
# of all its model's replicas together, and at least 2 for each.
max_segments_per_request: 0
# Chunks that a caller may leave unread before its request pauses.
max_unread_chunks: 16
# Unread chunks beyond which a request fails. Only work that cannot pause gets so far: a serial or
# fixed-batch run, or a reply that goes to a future.
max_buffered_chunks: 65536
# Keys for which one model has continuous or staged work. A request with another is refused.
max_sessions: 64
# Segments that all workflows together have under way, at each depth. More wait to be cut. One
# request may have an eighth of them, unless max_segments_per_request is set.
max_workflow_segments: 256

# Threads start as they are needed, up to these numbers. When all are busy, further jobs wait.
reader_threads: 0 # Cut input, which may block. 0 is one for each usable core, and at least 4.
worker_threads: 0 # Preprocess segments and join outputs; as many again postprocess. 0 likewise, at least 2.
loader_threads: 4 # Load models; as many again destroy them.
callback_threads: 16 # Call the callers' callbacks.
# A job that has run for blocked_after stops counting against its number, so that one that blocks
# holds up no other. Each of the four may grow by this many threads for that.
spare_threads: 256
blocked_after: 500ms

# A request that makes no progress for this long fails. Waiting for a model to load, for the
# device or in a line that moves is progress. This and the next are noticed up to a quarter late.
stall_limit: 10min
# A turn that takes this long is stuck: its device is retired until the turn returns. Its
# members fail, and so do other requests that have no other replica to go to.
turn_limit: 5min
# A request whose reader has read nothing for this long, or up to twice this, fails if others wait
# for its cache, its model's memory, its place in a batch of fixed size or an admission limit.
slow_reader_grace: 5s
# How long a stop waits for running turns, callbacks and adapters' shutdown before it leaves them.
stop_grace: 5s

scheduling:
  # Requests count as equally served below this much device time, and within each doubling of it.
  # What a request gains by waiting also lasts this long, and a caller that is this far ahead of
  # another waits for it.
  service_quantum: 250ms
  # Each such wait halves the device time that is held against a request.
  service_ageing: 1s
  # Each such wait raises a request's priority by one. Priorities count only within a caller.
  priority_ageing: 10s
  # Among equals, a stage that has waited this long for the device goes next.
  stage_ageing: 100ms
  # Decode turns in a row before a waiting stage has the device again.
  decode_burst: 2
  # Serial and fixed-batch runs share one turn until it has lasted this long.
  run_turn_budget: 1ms
  # Segments in one prepare turn. A model may lower it.
  prepare_batch_max_items: 8
  # With nothing decoding, how long a prefill waits for segments that are being prepared.
  micro_batch_wait: 5ms
  # Segments in one finalize turn, and how long it waits for those that still decode.
  finalize_batch_max_items: 16
  finalize_batch_wait: 2ms
  # A deadline goes ahead of other callers' work only when it is this near, and within its share.
  due_horizon: 5s
  # Speech that is further ahead of its listener than this waits for speech that is not.
  listener_lead: 2s

# While this many requests have the statuses named, new ones wait before they start. Requests that
# have started always go on, and count even while their model loads. 0 is no limit.
admission:
  enabled: true
  decode_backlog_soft_max: 0 # QUEUED to ACTIVE_DECODE
  finalize_pending_soft_max: 0 # READY_FOR_FINALIZE
  prepare_inflight_soft_max: 0 # CPU_PREPARING and GPU_PREPARING
  active_decode_soft_max: 0 # ACTIVE_DECODE
  ready_for_prefill_soft_max: 0 # READY_FOR_PREFILL
  active_request_soft_max: 0 # CPU_PREPARING to STREAMING

models:
  # For all replicas of all models together; 0 is all that the process may use. Others are unloaded
  # to make room, and a model that is larger alone is refused.
  memory_budget: 0
  # Models that take requests. Beyond it an idle one is unloaded, or else the request is refused.
  max_models: 64
  # A model that was loaded on use is unloaded after being idle this long; 0 is never.
  idle_unload: 15min
  # A load fails if others have not made room after this long.
  room_wait: 5min
  # A load, or its download, fails after this long.
  load_limit: 6h

# An adapter, session, stage or device actor that dies is started again after first_delay, which
# doubles with each death in the window. After more than `limit` of them, its requests fail until
# the first has left the window.
restarts:
  first_delay: 10ms
  longest_delay: 5s
  limit: 5
  window: 1min

reports:
  recent_limit: 64 # Records of ended requests; the oldest goes first.
  listed_requests: 1000 # Live requests in a state report, oldest first.
  timeline_turns: 10000 # Each device's latest turns.

# The command line's flags of the same names, and their variables, beat these. Voices have the same
# device and threads.
whisper:
  model: auto # A server with "none" only speaks.
  device: auto
  precision: auto # int8 or float32
  padding: auto # thin or full
  threads: 0 # 0 is every usable core.
  cache_size: 0 # For each model; 0 follows its size and the memory that is left.
  vad_model: silero # Finds live turns: a name, a file, or "none" to go by loudness.

speakers:
  model: campplus # Tells voices apart: a name or a file. --speaker-model beats it.

piper:
  # A server loads one that is named here as it starts, and with "none" it does not speak. "" is
  # en_US-ljspeech-medium, loaded on first use.
  voice: ""
  lexicon: "" # A file of your own pronunciations, for every voice; see docs/synthesis.md.

# For `troupe serve`, whose flags and variables beat these. docs/server.md says who may call.
server:
  host: 127.0.0.1 # Any address but loopback needs api_keys or no_auth.
  port: 8000 # 0 is any that is free.
  tls_certificate: "" # PEM files: the chain, and its key with no password.
  tls_key: ""
  api_keys: [] # With several, each sees only its own requests and has its own part of the limits.
  admin_keys: [] # These also load and unload models, and see the state, the metrics and all requests.
  no_auth: false
  allowed_origins: [] # Such as https://app.example, or "*".
  allowed_hosts: [] # Such as speech.example, or "*".
  models: [] # That callers may name, beside whisper.model.
  voices: [] # Likewise, beside piper.voice.
  # The folder for the voices that callers add; by default troupe/voices in XDG_STATE_HOME.
  own_voices: ""
  max_own_voices: 100 # For each key, of up to 3 MB each; 0 lets nobody add one.
  aliases: {} # Such as {fast: base, nova: en_US-amy-low}; each stands for one of those.
  log: text # json or off

  wyoming_port: off # Wyoming has no keys: anybody who can reach its address may use it.
  wyoming_host: 127.0.0.1
  partial_text: true # Whether live Whisper gives text while a turn is still spoken.
  max_message: 21MiB # Of Realtime or Wyoming. A larger one closes the connection.
  max_live_audio: 16MiB # That waits for one stream. Realtime refuses more, and Wyoming waits.

  # Transcriptions and syntheses that are being uploaded, waiting or running. One more gets 429.
  # Of this, max_connections and upload_budget, half is kept for several keys in equal parts.
  max_requests: 256
  # At this many the longest idle is closed; if all are busy, a request gets 503.
  max_connections: 4096
  max_upload: 8GiB # A larger body gets 413.
  upload_budget: 16GiB # For all uploads together; one that would pass it gets 503.
  max_audio: 24h # A longer recording gets 413, once that much of it has been read.
  max_text: 256KiB # For the body of a request to speak. A larger one gets 413.
  max_header: 32KiB # A larger one gets 431.
  max_field: 64KiB # For a form's field, and a quarter of what all may have. More gets 413.
  max_fields: 1000

  idle_timeout: 2min # Then a connection with no request is closed.
  # For a whole header, a body's next bytes, or room to send. Then the client gets 408, or is closed.
  client_timeout: 1min
  least_upload_rate: 1KiB # A second, on average, after a first client_timeout; 0 is none.
  interim_interval: 4min # Between the interim replies that keep a long wait alive; 0 is never.
  drain: 30s # For requests to finish at a stop. Those that have not then get 503.

cluster:
  # For `troupe serve`.
  port: off # Where nodes join; 0 is any that is free.
  host: "" # Empty for server.host. Any address but loopback needs a certificate.
  local_work: true # With false the server only routes, and loads no model.
  max_nodes: 1024 # One more is turned away, and keeps trying.

  # For `troupe node`.
  join: "" # The server's HOST:PORT.
  name: "" # In the server's reports. Empty for the machine's name and the process's id.
  models: [] # The only ones that it takes; empty for all that the server uses.
  # The most segments of one model that it is sent. 0 is two batches and segments_ahead a device.
  room: 0
  drain: 30s # For its work to finish at a stop. What has not then runs elsewhere.

  # For both. `troupe certificate` makes one PEM file that serves as all three.
  certificate: ""
  key: "" # With no password. Empty if it is in the certificate's file.
  ca: "" # Whoever it has signed is trusted. Empty if it is in the certificate's file.
  silence_limit: 2s # Then the other side counts as lost. Each sends a sign five times a second.
