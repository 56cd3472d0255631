#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>

#include "cli/align_flags.hpp"
#include "cli/cluster_flags.hpp"
#include "cli/columns.hpp"
#include "cli/completion.hpp"
#include "cli/help.hpp"
#include "cli/load_flags.hpp"
#include "cli/server_flags.hpp"
#include "cli/speak_flags.hpp"
#include "cli/transcribe_flags.hpp"
#include "cli/usage_of_parser.hpp"
#include "config/validate.hpp"

namespace troupe::cli {
namespace {

constexpr int max_threads = 1024;

void add_runtime_options(CLI::App& app, ModelCommand& command, std::string& config_file) {
  DeviceOptions& device = command.config.whisper.device;
  app.add_option("--device", device.device, "auto, cpu, cuda, or a name from `troupe devices`")
      ->type_name("NAME")
      ->envname("TROUPE_DEVICE");
  add_choice(app, "--precision", device.precision, config::precision_names,
             "Default auto, the fastest")
      ->envname("TROUPE_PRECISION");
  add_choice(app, "--padding", command.config.whisper.padding, config::padding_names,
             "How much of the silence after a short piece the encoder sees")
      ->envname("TROUPE_PADDING");
  app.add_option("--threads", device.threads, "Default 0, for every core that may be used")
      ->envname("TROUPE_THREADS")
      ->check(CLI::Range(0, max_threads));
  app.add_option("--max-batch", command.config.runtime.max_batch,
                 "Pieces that are decoded together; default 0, for what suits the device")
      ->envname("TROUPE_MAX_BATCH")
      ->check(CLI::Range(0, config::largest_batch));
  app.add_option("--config", config_file, "A YAML file; flags and variables beat it")
      ->type_name("FILE")
      ->envname("TROUPE_CONFIG");
  app.final_callback(
      [&] { command.asks_for_auto_device = app.count("--device") > 0 && device.device == "auto"; });
}

void add_vad_option(CLI::App& app, std::string& model) {
  app.add_option("--vad-model", model,
                 "Finds live turns: a name, a file, or none to go by loudness")
      ->type_name(detector_value)
      ->envname("TROUPE_VAD_MODEL")
      ->capture_default_str();
}

void add_model_options(CLI::App& app, ModelCommand& command, std::string& config_file) {
  app.add_option("-m,--model", command.config.model,
                 "A name from `troupe models`, a hub name, or a folder")
      ->type_name(model_value)
      ->envname("TROUPE_MODEL")
      ->capture_default_str();
  add_vad_option(app, command.config.whisper.vad_model);
  add_runtime_options(app, command, config_file);
}

/// CLI11 would take a file named "[a,b]" for a list of two.
std::string keep_whole(const std::string& argument) {
  std::error_code ignored;
  const bool looks_like_list = argument.starts_with('[') && argument.ends_with(']');
  return looks_like_list && std::filesystem::exists(argument, ignored) ? "./" + argument : argument;
}

/// CLI11 2.4 passes over a variable that fails its option's check without a word.
void refuse_wrong_variables(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (option->count() > 0 || value == nullptr || *value == '\0') continue;
    option->add_result(std::string(value));
    option->run_callback();
  }
}

/// That of the innermost command that was named.
Usage named_usage(const CLI::App& app) {
  const CLI::App* named = &app;
  while (!named->get_subcommands().empty()) named = named->get_subcommands().front();
  return usage_of(*named);
}

std::vector<std::string> commands_of(const Usage& usage) {
  std::vector<std::string> names(usage.commands.size());
  std::ranges::transform(usage.commands, names.begin(), &Usage::name);
  return names;
}

std::string complaint_about_flag(const std::string& word, const Usage& usage) {
  const std::string flag = word.substr(0, word.find('='));  // Its value may be a secret.
  std::vector<std::string> flags;
  for (const Flag& each : usage.flags) {
    if (!each.is_argument()) flags.push_back(each.name);
  }
  if (std::ranges::count(flags, flag) > 0) return flag + " must follow the command";
  return "unknown flag " + flag + base::suggestion(flag, flags);
}

std::string complaint_about_command(const std::string& word, const Usage& usage) {
  return "unknown command \"" + word + "\"; the choices are " + joined(commands_of(usage), ", ") +
         base::suggestion(word, commands_of(usage));
}

/// A word that was not understood is told of first, since it is often the cause of `error`.
std::string complaint_about(const CLI::ParseError& error, const CLI::App& app, const Usage& usage) {
  for (const std::string& word : app.remaining(true)) {
    if (word == "--") break;
    if (word.starts_with('-') && word != "-") return complaint_about_flag(word, usage);
    if (!usage.commands.empty()) return complaint_about_command(word, usage);
  }
  return error.what();
}

/// `config` is what the flags and variables start from.
std::optional<Command> parse(std::span<char*> arguments, const Config& config,
                             std::string& config_file, Console& console) {
  CLI::App app("Troupe turns speech into text, and text into speech", "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION, "Print the version and exit");
  app.set_help_all_flag("--help-all", "Print every flag and exit");
  app.require_subcommand(0, 1);

  TranscribeCommand transcribe{{config}};
  CLI::App& transcribe_app = *app.add_subcommand("transcribe", "Turn recordings into text");
  add_input_options(transcribe_app, transcribe);
  add_speech_options(transcribe_app, transcribe.options);
  add_keyword_options(transcribe_app, transcribe);
  add_speaker_options(transcribe_app, transcribe);
  add_output_options(transcribe_app, transcribe);
  add_model_options(transcribe_app, transcribe, config_file);

  TranscribeCommand align{{config}};
  CLI::App& align_app = *app.add_subcommand("align", "Find when each word of a script is spoken");
  add_align_options(align_app, align);
  add_model_options(align_app, align, config_file);
  align_app.remove_option(align_app.get_option("--vad-model"));

  SpeakCommand speak;
  speak.config = config;
  CLI::App& speak_app = *app.add_subcommand("speak", "Turn text into sound");
  add_speak_options(speak_app, speak);
  add_runtime_options(speak_app, speak, config_file);
  speak_app.remove_option(speak_app.get_option("--padding"));

  ServeCommand serve{{config}};
  CLI::App& serve_app = *app.add_subcommand("serve", "Serve OpenAI's audio API, and a console");
  add_server_options(serve_app, serve.config.server);
  add_cluster_options(serve_app, serve.config.cluster);
  add_model_options(serve_app, serve, config_file);
  add_speaker_model_option(serve_app, serve.config.speaker_model);
  add_voice_option(serve_app, serve.config.voice);
  add_lexicon_option(serve_app, serve.config.lexicon);

  NodeCommand node{{config}};
  CLI::App& node_app = *app.add_subcommand("node", "Lend this machine to a server");
  add_node_options(node_app, node.config.cluster);
  add_runtime_options(node_app, node, config_file);

  CertificateCommand certificate;
  CLI::App& certificate_app =
      *app.add_subcommand("certificate", "Make certificates for the machines of a cluster");
  add_certificate_options(certificate_app, certificate);

  LoadCommand load{{config}};
  CLI::App& load_app = *app.add_subcommand("load", "Put a server or a runtime under load");
  add_load_options(load_app, load);
  add_model_options(load_app, load, config_file);
  add_voice_option(load_app, load.config.voice);

  PullCommand pull;
  CLI::App& pull_app = *app.add_subcommand("pull", "Download models and voices ahead of use");
  pull_app.add_option("NAME", pull.models, "Names from `troupe models`, or hub names")
      ->type_name(fetchable_value)
      ->default_str(default_model);
  add_vad_option(pull_app, pull.vad_model);

  RemoveModelsCommand removal;
  CLI::App& models_app =
      *app.add_subcommand("models", "List the cached models and voices, and those to be had");
  CLI::App& removal_app =
      *models_app.add_subcommand("rm", "Remove models and voices from the cache");
  removal_app
      .add_option("NAME", removal.names,
                  "Names from `troupe models`, or packed for all packed weights")
      ->type_name(cached_value)
      ->required();

  TokenTableCommand table;
  CLI::App& table_app = *app.add_subcommand("token-table", "Write a tokenizer's A8TOK001 table");
  table_app
      .add_option("TOKENIZER", table.tokenizer, "A tokenizer.json or tekken.json, or its folder")
      ->required();
  table_app.add_option("-o,--output", table.output, "The table's file")
      ->type_name("FILE")
      ->required();
  table_app.add_option("--vocabulary-size", table.vocabulary_size,
                       "The model's; by default from a config.json beside it");

  CLI::App& devices_app =
      *app.add_subcommand("devices", "List devices, and check each against the reference");

  if (!arguments.empty() && std::string_view(arguments.front()) == completion_request) {
    console.print(completions(usage_of(app),
                              std::vector<std::string>(arguments.begin() + 1, arguments.end())));
    return std::nullopt;
  }

  try {
    std::vector<std::string> last_first(arguments.size());
    std::ranges::transform(arguments, last_first.rbegin(), keep_whole);
    // CLI11 would also take a text to speak for a list, unless a space follows its last bracket.
    if (!arguments.empty() && std::string_view(arguments.front()) == "speak") {
      std::ranges::transform(arguments, last_first.rbegin(), [](const std::string& word) {
        return word.starts_with('[') ? word + ' ' : word;
      });
    }
    app.parse(last_first);
    for (CLI::App* command : app.get_subcommands()) refuse_wrong_variables(*command);
  } catch (const CLI::CallForHelp&) {
    console.print(short_help(named_usage(app)));
    return std::nullopt;
  } catch (const CLI::CallForAllHelp&) {
    console.print(full_help(named_usage(app)));
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    console.print(version.what() + std::string("\n"));
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const Usage usage = named_usage(app);
    throw UsageError(complaint_about(error, app, usage) + " (see " + usage.path + " --help)");
  }

  // These hear no live sound, so they do not load a detector that their settings name.
  align.config.whisper.vad_model = no_model;
  speak.config.whisper.vad_model = node.config.whisper.vad_model = no_model;
  if (!transcribe.live) transcribe.config.whisper.vad_model = no_model;
  // Nor do these read a lexicon. A node gets the entries that it needs with each sentence.
  transcribe.config.lexicon = align.config.lexicon = node.config.lexicon = "";

  if (speak_app.parsed()) return speak;
  if (serve_app.parsed()) return serve;
  if (node_app.parsed()) return node;
  if (certificate_app.parsed()) return certificate;
  load.names_model = load_app.count("--model") > 0;
  if (load_app.parsed()) return load;
  if (pull_app.parsed()) return pull;
  if (removal_app.parsed()) return removal;
  if (models_app.parsed()) return ListModelsCommand{};
  if (table_app.parsed()) return table;
  if (devices_app.parsed()) return DevicesCommand{};
  if (align_app.parsed()) {
    align.names_model = align_app.count("--model") > 0;
    check_and_complete(align);
    return align;
  }
  if (!transcribe_app.parsed())
    throw UsageError("name a command: " + joined(commands_of(usage_of(app)), ", ") +
                     " (see troupe --help)");
  transcribe.names_model = transcribe_app.count("--model") > 0;
  check_and_complete(transcribe);
  return transcribe;
}

}  // namespace

std::optional<Command> parse_arguments(std::span<char*> arguments, Console& console) {
  Config config;
  std::string file;
  // The first pass finds the command and its config file. The second lays the flags over that file.
  const auto command = parse(arguments, config, file, console);
  if (!command) return std::nullopt;
  if (std::holds_alternative<TranscribeCommand>(*command) ||
      std::holds_alternative<SpeakCommand>(*command)) {
    // A pipe for input or output may be idle for any time, and the exit does not wait for it.
    config.runtime.stall_limit = std::chrono::days(365);
    config.runtime.stop_grace = Milliseconds(500);
    // Only the total time matters to these commands, so decoding waits for a full batch.
    config.runtime.scheduling.stage_ageing = std::chrono::seconds(10);
  } else if (std::holds_alternative<ServeCommand>(*command) ||
             std::holds_alternative<NodeCommand>(*command)) {
    // Callers wait for short clips, so a long file falls behind them sooner, and stays behind.
    config.runtime.scheduling.service_quantum = Milliseconds(100);
    config.runtime.scheduling.service_ageing = std::chrono::seconds(5);
  }
  if (!file.empty()) config = as_usage([&] { return read_config(file, config); });
  auto final = parse(arguments, config, file, console);
  if (auto* transcribe = final ? std::get_if<TranscribeCommand>(&*final) : nullptr) {
    read_keyword_files(*transcribe, console);
    load_script(*transcribe);
  }
  return final;
}

}  // namespace troupe::cli
