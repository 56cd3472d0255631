#include <algorithm>

#include "base/utf8.hpp"
#include "loadgen/objectives.hpp"
#include "loadgen/scenario.hpp"
#include "loadgen/strings.hpp"
#include "loadgen/texts.hpp"

namespace troupe::load {
namespace {

using Row = std::vector<std::string>;

Row row_of(const Summary& summary) {
  const auto ms = [&](double value) { return summary.latency.count > 0 ? figure(value) : "-"; };
  return {one_line(summary.name),
          figure(summary.requests),
          figure(summary.errors),
          figure(summary.per_second(summary.completed)),
          figure(summary.per_second(summary.audio_seconds)),
          ms(summary.latency.p50),
          ms(summary.latency.p95),
          ms(summary.latency.p99),
          ms(summary.latency.max)};
}

/// Names to the left, and figures to the right.
std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], base::count_characters(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - base::count_characters(row[i]), ' ');
      text.append(i == 0 ? row[i] : padding).append(i == 0 ? padding : "  " + row[i]);
    }
    text += '\n';
  }
  return text;
}

std::string table_of(const Report& report) {
  std::vector<Row> rows{
      {"", "requests", "errors", "req/s", "audio s/s", "p50 ms", "p95 ms", "p99 ms", "max ms"}};
  const auto add = [&rows](const Summary& summary) { rows.push_back(row_of(summary)); };
  for (const PhaseReport& phase : report.phases) add(phase.summary);
  if (report.mix.size() > 1) {
    rows.emplace_back();
    std::ranges::for_each(report.mix, add);
  }
  if (report.phases.size() > 1 || report.mix.size() > 1) {
    rows.emplace_back();
    add(report.total);
  }
  return aligned(rows);
}

/// In the order of a request's way, and then any others.
std::string describe_stages(Figures stage_ms) {
  std::string text;
  const auto add = [&text](const std::string& stage, double ms) {
    if (ms > 0) text += (text.empty() ? "" : ", ") + stage + ' ' + figure(ms);
  };
  for (const char* stage : {"upload", "queue", "prepare", "prefill", "decode", "finalize"}) {
    if (const auto known = stage_ms.extract(stage)) add(stage, known.mapped());
  }
  for (const auto& [stage, ms] : stage_ms) add(stage, ms);
  return text;
}

std::string endings_of(const Report& report) {
  if (report.no_ending + report.extra_ending == 0) return "each request had exactly one";
  return figure(report.no_ending) + " had none, and " + figure(report.extra_ending) +
         " more than one";
}

std::string highest_load_of(const Report& report) {
  if (!report.highest_load) return "no load met the objectives";
  const double load = *report.highest_load;
  const bool is_closed = report.phases.back().phase.clients > 0;
  return (is_closed ? counted(load, "client") : counted(load, "request") + " a second") +
         " met the objectives";
}

}  // namespace

std::string to_table(const Report& report) {
  constexpr std::size_t label_width = 13;
  std::string text = one_line(report.target) + "\n\n" + table_of(report) + '\n';
  const auto line = [&text](std::string label, const std::string& value) {
    label.resize(label_width, ' ');
    if (!value.empty()) text.append(label).append(value).push_back('\n');
  };
  const Summary& total = report.total;
  if (const Times& first = total.first_text; first.count > 0) {
    line(total.spoken == total.completed ? "first sound" : "first text",
         "p50 " + figure(first.p50) + " ms, p95 " + figure(first.p95) + " ms, p99 " +
             figure(first.p99) + " ms");
  }
  line("stages, ms", describe_stages(total.stage_ms));
  if (total.words > 0) {
    line("word errors",
         figure(100.0 * total.word_errors / total.words) + "% of " + counted(total.words, "word"));
  }
  if (total.spoken > 0)
    line("ran dry", figure(total.ran_dry) + " of " + counted(total.spoken, "spoken text"));
  if (total.changed_texts > 0)
    line("changed", counted(total.changed_texts, "text") + ", against the first of the same input");
  if (total.cancelled + total.hung_up > 0)
    line("given up", figure(total.cancelled) + " cancelled, " + figure(total.hung_up) + " hung up");
  for (const auto& [kind, failures] : total.errors_by_kind)
    line("error", figure(failures.count) + " of " + kind + ": " + failures.example);
  line("endings", endings_of(report));
  if (report.searched) line("search", highest_load_of(report));
  for (const Verdict& verdict : report.verdicts)
    line(verdict.met ? "met" : "missed", describe(verdict));
  return text;
}

}  // namespace troupe::load
