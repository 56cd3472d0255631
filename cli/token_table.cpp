#include "cli/atomic_file.hpp"
#include "cli/commands.hpp"
#include "text/token_table_file.hpp"
#include "text/token_table_maker.hpp"

namespace troupe::cli {

ExitStatus run(const TokenTableCommand& command, Console& console) {
  const text::TokenTable table = text::make_token_table(command.tokenizer, command.vocabulary_size);
  write_or_throw(command.output, token_table_bytes(table));
  console.print(std::to_string(table.count()) + " tokens, SHA-256 " + table.sha256 + '\n');
  return ExitStatus::success;
}

}  // namespace troupe::cli
