#include "base/files.h"

#include <sys/resource.h>

#include <csignal>

#include "support.h"

namespace tensim::runtime {
namespace {

namespace fs = std::filesystem;
using test::error_of;
using testing::HasSubstr;

TEST(OutputFile, LeavesNothingUntilItIsWritten) {
  const test::ScratchFolder folder;
  const OutputFile file(folder.path() / "out.json");
  EXPECT_TRUE(fs::is_empty(folder.path()));
  file.write("whole");
  EXPECT_EQ(read_file(folder.path() / "out.json", Bytes(100)), "whole");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(OutputFile, RefusesAFolderOrAMissingFolderAtOnce) {
  const test::ScratchFolder folder;
  EXPECT_THAT(error_of([&] { const OutputFile file(folder.path()); }), HasSubstr("Is a directory"));
  EXPECT_THAT(error_of([&] { const OutputFile file(folder.path() / "no/out.json"); }),
              HasSubstr("no/out.json: No such file"));
}

TEST(OutputFile, KeepsTheOldContentsIfTheWriteFails) {
  const test::ScratchFolder folder;
  const fs::path path = folder.write("out.json", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string error = error_of([&] { OutputFile(path).write(std::string(1000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_THAT(error, HasSubstr("File too large"));
  EXPECT_EQ(read_file(path, Bytes(100)), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(OutputFile, WritesThroughALink) {
  const test::ScratchFolder folder;
  const fs::path target = folder.write("target", "old");
  fs::create_symlink(target, folder.path() / "link");
  OutputFile(folder.path() / "link").write("new");
  EXPECT_EQ(read_file(target, Bytes(100)), "new");
}

TEST(ReadFile, RefusesWhatIsMissingOrTooLarge) {
  const test::ScratchFolder folder;
  EXPECT_THAT(error_of([&] { read_file(folder.path() / "none", Bytes(4)); }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { read_file(folder.path(), Bytes(4)); }), HasSubstr("Is a directory"));
  EXPECT_THAT(error_of([&] { read_file(folder.write("five", "12345"), Bytes(4)); }), HasSubstr("limit of 4 B"));
}

}  // namespace
}  // namespace tensim::runtime
