// Reading and writing messages as text or binary files.

#ifndef HOIST_GRAPH_IO_FILES_H_
#define HOIST_GRAPH_IO_FILES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "google/protobuf/io/zero_copy_stream.h"
#include "google/protobuf/message.h"

namespace hoist {

enum class Format : uint8_t { kText, kBinary };

// The format that the extension of `path` stands for.
absl::StatusOr<Format> FormatOf(std::string_view path);

// Reads the file, or standard input if `path` is "-". An error in text gives
// the file, line and column.
absl::Status ReadMessage(const std::string& path, Format format,
                         google::protobuf::Message& message);

// A file that is written beside its place, and gets there by Commit(). Until
// then, whatever is there stays as it is. The path "-" is standard output,
// which is written at once.
class StagedFile {
 public:
  // A file that it replaces keeps its permissions. A new one is open to no more
  // users than `source`, the file that it is made from.
  explicit StagedFile(std::string path, std::string source = "")
      : path_(std::move(path)), source_(std::move(source)) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  // One of these may be called, once.
  absl::Status Write(std::string_view text);
  absl::Status Write(google::protobuf::Message& message, Format format);

  // Does nothing if nothing was written.
  absl::Status Commit();

 private:
  // Returns the descriptor to write to; or -1, with the cause in errno.
  absl::StatusOr<int> Open();
  absl::Status WriteWith(
      absl::FunctionRef<void(google::protobuf::io::ZeroCopyOutputStream&)>
          write);

  std::string path_;
  std::string source_;
  std::string target_;
  std::string temporary_;
};

// Writes the file whole or not at all, or to standard output if `path` is "-".
// Equal messages give equal bytes. Fields that the schema lacks have no text
// form, so writing them as text is an error, which drops them from `message`.
absl::Status WriteMessage(google::protobuf::Message& message, Format format,
                          const std::string& path,
                          const std::string& source = "");

// The bytes that WriteMessage() gives for Format::kBinary.
absl::StatusOr<std::string> SerializeDeterministically(
    const google::protobuf::Message& message);

}  // namespace hoist

#endif  // HOIST_GRAPH_IO_FILES_H_
