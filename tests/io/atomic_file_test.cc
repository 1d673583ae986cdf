#include "io/atomic_file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <string>
#include <thread>

#include "io/file_error.h"
#include "io/read_text.h"
#include "support/shared_files.h"

namespace shardlens::io {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(AtomicFileTest, ReplacesTheFileOnlyOnCommit) {
  const TempDir dir;
  const std::string path = dir.Write("out", "old");
  const std::string piece(1'000'000, 'x');
  AtomicFile::Open(path).value().Write(piece);
  EXPECT_THAT(dir.List(), ElementsAre("out"));

  AtomicFile file = AtomicFile::Open(path).value();
  file.Write(piece);
  file.Write("end");
  EXPECT_EQ(FileContents(path), "old");
  ASSERT_TRUE(file.Commit().ok());
  EXPECT_TRUE(FileContents(path) == piece + "end");
  EXPECT_THAT(dir.List(), ElementsAre("out"));
}

TEST(AtomicFileTest, AnUnfinishedFileHasNoNameToLeaveBehind) {
  const TempDir dir;
  const int probe = open(dir.Path(".").c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (probe < 0) GTEST_SKIP() << "the file system has no O_TMPFILE";
  close(probe);
  AtomicFile file = AtomicFile::Open(dir.Path("out")).value();
  file.Write(std::string(1'000'000, 'x'));
  EXPECT_THAT(dir.List(), IsEmpty());
}

TEST(AtomicFileTest, WaitsForAFullPipeThatDoesNotBlock) {
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const std::string text(1'000'000, 'x');
  std::string received;
  std::thread reader([&] {
    received = ReadText("/dev/fd/" + std::to_string(ends[0]), std::ssize(text))
                   .value();
  });
  std::fflush(stdout);
  const int usual = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  const absl::Status status = WriteFileAtomically("/dev/stdout", text);
  dup2(usual, STDOUT_FILENO);
  for (const int descriptor : {usual, ends[1]}) close(descriptor);
  reader.join();
  close(ends[0]);
  EXPECT_TRUE(status.ok()) << status;
  EXPECT_TRUE(received == text);
}

TEST(AtomicFileTest, ErrorsKeepTheSystemsNumber) {
  const TempDir dir;
  EXPECT_EQ(ErrorNumber(WriteFileAtomically(dir.Path("."), "")), EISDIR);
  EXPECT_EQ(ErrorNumber(ReadText(dir.Path("absent"), 1).status()), ENOENT);
  EXPECT_FALSE(ErrorNumber(ReadText(dir.Write("long", "text"), 1).status()));
}

TEST(AtomicFileTest, KeepsLinksAndPermissions) {
  const TempDir dir;
  fs::create_symlink("target", dir.Path("link"));
  ASSERT_TRUE(WriteFileAtomically(dir.Path("link"), "first").ok());
  const auto permissions = static_cast<fs::perms>(0660);
  fs::permissions(dir.Path("target"), permissions);
  ASSERT_TRUE(WriteFileAtomically(dir.Path("link"), "second").ok());
  EXPECT_TRUE(fs::is_symlink(dir.Path("link")));
  EXPECT_EQ(FileContents(dir.Path("target")), "second");
  EXPECT_EQ(fs::status(dir.Path("target")).permissions(), permissions);
}

TEST(AtomicFileTest, ChecksAPathWithoutLeavingATrace) {
  const TempDir dir;
  EXPECT_TRUE(CheckWritable(dir.Path("new")).ok());
  for (const std::string& path :
       {dir.Path("no/such"), dir.Path("."), dir.Path(std::string(300, 'n'))}) {
    EXPECT_THAT(CheckWritable(path).ToString(), HasSubstr(path));
  }
  EXPECT_FALSE(CheckWritable("").ok());
  EXPECT_THAT(dir.List(), IsEmpty());
}

TEST(AtomicFileTest, WritesANamedPipeInPlace) {
  const TempDir dir;
  const std::string path = dir.Path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_TRUE(CheckWritable(path).ok());
  std::string received;
  std::thread reader([&] { received = FileContents(path); });
  EXPECT_TRUE(WriteFileAtomically(path, "text").ok());
  reader.join();
  EXPECT_EQ(received, "text");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(AtomicFileTest, SharesStandardOutputThatGoesToAFile) {
  testing::internal::CaptureStdout();
  std::fputs("before ", stdout);
  std::fflush(stdout);
  const absl::Status status = WriteFileAtomically("/dev/stdout", "file");
  std::fputs(" after", stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "before file after");
  EXPECT_TRUE(status.ok()) << status;
}

TEST(AtomicFileTest, AFailedWriteKeepsTheOldFile) {
  const TempDir dir;
  const std::string path = dir.Write("out", "old");
  // A limit on file size stands in for a full disk.
  rlimit usual = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small = {.rlim_cur = 10, .rlim_max = usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  const absl::Status status = WriteFileAtomically(path, std::string(100, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(status.ToString(), HasSubstr("cannot write " + path));
  EXPECT_EQ(FileContents(path), "old");
  EXPECT_THAT(dir.List(), ElementsAre("out"));
}

}  // namespace
}  // namespace shardlens::io
