// shardlens COMMAND [arguments]: the other files here are its commands.

#include "cli/command.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  namespace cli = shardlens::cli;
  return cli::Main("shardlens", argc, argv, cli::RunCommand);
}
