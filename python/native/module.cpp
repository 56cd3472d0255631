// troupe._native: the C++ API with nothing that waits for a request. Python does the waiting, so
// that Ctrl-C, asyncio and the interpreter's exit work as they do for Python's own locks.

#include <fcntl.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/vector.h>

#include "base/error_names.hpp"
#include "python/native/formats.hpp"
#include "python/native/job.hpp"
#include "python/native/mailbox.hpp"
#include "python/native/requests.hpp"
#include "python/native/settings.hpp"
#include "speech/asr/keywords/list.hpp"
#include "speech/families/every_adapter.hpp"
#include "text/text_file.hpp"
#include "troupe/audio_file.hpp"

namespace troupe::python {
namespace {

using Buffer = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

struct Engine {
  Config config;
  Unforked<Runtime> runtime;

  Job submit(Request request, Bell bell, bool stream) const {
    request.stream = stream;
    std::shared_ptr<Handle> handle;
    without_gil([&] {
      handle = std::make_shared<Handle>(
          runtime->submit(std::move(request), Mailbox::get().ringer(bell)));
    });
    return Job(std::move(handle));
  }
};

struct Loading {
  Unforked<std::shared_future<void>> future;

  explicit Loading(std::future<void> started)
      : future(std::make_shared<std::shared_future<void>>(std::move(started))) {}

  bool is_done() const {
    if (future->wait_for(Milliseconds()) != std::future_status::ready) return false;
    future->get();
    return true;
  }
};

using Line = Unforked<LiveAudio>;

Engine start_engine(const std::optional<std::filesystem::path>& file, const nb::dict& arguments) {
  refuse_if_forked();
  Config config = config_of(file, arguments);
  watch_forks();
  std::shared_ptr<Runtime> runtime;
  without_gil([&] {
    config.whisper.device = checked(config.whisper.device, config.whisper.on_devices);
    runtime = std::make_shared<Runtime>(config.runtime);
    speech::add_every_adapter(*runtime, config);
  });
  return {std::move(config), Unforked(std::move(runtime))};
}

void bind_errors() {
  // The classes live as long as the process.
  PyObject* const classes =
      nb::object(nb::module_::import_("troupe._errors").attr("BY_CODE")).release().ptr();
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* by_code) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          const char* code = base::name_of(error.code());
          PyErr_SetObject(PyDict_GetItemString(static_cast<PyObject*>(by_code), code),
                          lenient_text(error.what()).ptr());
        }
      },
      classes);
}

void bind_mailbox(nb::module_& module) {
  module.def("mail_descriptor", [] { return Mailbox::get().descriptor(); });
  module.def("take_mail", [] {
    Mailbox::Mail mail = Mailbox::get().take();
    return nb::make_tuple(mail.rung, to_python(mail.notices));
  });
}

void bind_inputs(nb::module_& module) {
  nb::class_<Recording>(module, "Recording")
      .def_static(
          "from_file",
          [](std::filesystem::path path) { return Recording{audio_from_file(std::move(path))}; })
      .def_static("from_descriptor",
                  [](int descriptor) {
                    const auto own =
                        std::make_shared<Descriptor>(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
                    if (!own->is_open())
                      throw Error(ErrorCode::overloaded, "too many files are open");
                    return Recording{audio_from_descriptor(own->get(), own)};
                  })
      .def_static("from_bytes", [](const std::vector<Buffer>& parts) {
        std::string bytes;
        without_gil([&] {
          for (const Buffer& part : parts)
            bytes.append(reinterpret_cast<const char*>(part.data()), part.size());
        });
        return Recording{audio_from_bytes(std::move(bytes))};
      });
  module.def("keywords_in_file", [](const nb::bytes& bytes, const std::string& name) {
    return speech::keywords_in_lines(text::decode_text_file({bytes.c_str(), bytes.size()}, name));
  });
  module.def("lexicon_in_file", [](const nb::bytes& bytes, const std::string& name) {
    nb::dict entries;
    for (const auto& [term, said] : parse_lexicon({bytes.c_str(), bytes.size()}, name))
      entries[term.c_str()] = said;
    return entries;
  });
}

void bind_line(nb::module_& module) {
  nb::class_<Line>(module, "Line")
      .def("__init__",
           [](Line* line, const nb::dict& format) {
             new (line) Line(std::make_shared<LiveAudio>(struct_of<PcmFormat>(format)));
           })
      .def("push",
           [](const Line& line, const Buffer& sound, Bell bell) {
             return line->push(std::as_bytes(std::span(sound.data(), sound.size())),
                               Mailbox::get().ringer(bell));
           })
      .def("commit",
           [](const Line& line, Bell bell) { return line->commit(Mailbox::get().ringer(bell)); })
      .def("clear",
           [](const Line& line, Bell bell) { return line->clear(Mailbox::get().ringer(bell)); })
      .def("close", [](const Line& line) { line->close(); });
}

void bind_engine(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def("next_part", &Job::next_part)
      .def("whole_transcript", &Job::whole<Transcript>)
      .def("whole_sound", &Job::whole<Sound>)
      .def("has_ended", &Job::has_ended)
      .def("cancel", &Job::cancel);
  nb::class_<Loading>(module, "Loading").def("is_done", &Loading::is_done);
  nb::class_<Engine>(module, "Engine")
      .def_static("start", start_engine, nb::arg("file").none(), nb::arg("arguments"))
      .def("hear",
           [](const Engine& engine, const Recording& recording, const nb::dict& options,
              bool stream, Bell bell) {
             return engine.submit(recording_request(recording, options, engine.config), bell,
                                  stream);
           })
      .def("listen",
           [](const Engine& engine, const Line& line, const nb::dict& options, Bell bell) {
             return engine.submit(live_request(line.get(), options, engine.config), bell, true);
           })
      .def("speak",
           [](const Engine& engine, const nb::dict& options, bool stream, Bell bell) {
             return engine.submit(synthesis_request(options, engine.config), bell, stream);
           })
      .def("load_model",
           [](const Engine& engine, const nb::dict& options, Bell bell) {
             const std::string model = field_of(options, "model", engine.config.model);
             return Loading(
                 engine.runtime->load(transcription_kind, model, Mailbox::get().ringer(bell)));
           })
      .def("load_voice",
           [](const Engine& engine, const nb::dict& options, Bell bell) {
             const std::string voice = field_of(options, "voice", engine.config.voice);
             return Loading(
                 engine.runtime->load(synthesis_kind, voice, Mailbox::get().ringer(bell)));
           })
      .def("stop", [](const Engine& engine) {
        if (!is_forked()) without_gil([&] { engine.runtime->stop(); });
      });
}

}  // namespace
}  // namespace troupe::python

NB_MODULE(_native, module) {
  using namespace troupe::python;
  // Daemon threads still hold their objects at exit.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = TROUPE_VERSION;
  module.def("refuse_if_forked", refuse_if_forked);
  bind_errors();
  bind_mailbox(module);
  bind_inputs(module);
  bind_line(module);
  bind_engine(module);
  bind_formats(module);
}
