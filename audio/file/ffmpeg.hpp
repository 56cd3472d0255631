#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

#include <array>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <string>

namespace troupe::audio {

struct FreeFfmpeg {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVIOContext* io) const {
    av_free(io->buffer);
    avio_context_free(&io);
  }
};

template <class T>
using Owned = std::unique_ptr<T, FreeFfmpeg>;

/// Takes over the result of one of FFmpeg's allocating functions.
template <class T>
Owned<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owned<T>(allocated);
}

/// An exception cannot pass through FFmpeg's C frames, so one from a callback waits here.
class CallbackFailure {
 public:
  template <class Work>
  std::invoke_result_t<Work> guard(Work work) noexcept try {
    return work();
  } catch (...) {
    failure_ = std::current_exception();
    return AVERROR(EIO);
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

/// FFmpeg would otherwise write to the process's standard error.
inline void silence_ffmpeg() {
  static std::once_flag silenced;
  std::call_once(silenced, av_log_set_level, AV_LOG_QUIET);
}

inline std::string ffmpeg_message(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

}  // namespace troupe::audio
