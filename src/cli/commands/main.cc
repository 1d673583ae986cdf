// shardlens COMMAND [arguments]: the other files here are its commands.

#include "cli/mains.h"

int main(int argc, char** argv) {
  return shardlens::cli::CommandMain(argc, argv);
}
