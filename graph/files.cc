#include "hoist/graph/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl.h"
#include "google/protobuf/text_format.h"
#include "hoist/graph/status_macros.h"

namespace hoist {
namespace {

namespace io = google::protobuf::io;
using google::protobuf::Message;
using google::protobuf::TextFormat;

constexpr int kBlockSize = 1 << 16;
// The same as in binary messages.
constexpr int kMaxTextNesting = 100;

class FirstError : public io::ErrorCollector {
 public:
  void RecordError(int line, io::ColumnNumber column,
                   std::string_view message) override {
    if (!text.empty()) return;
    text = absl::StrCat(line + 1, ":", column + 1, ": ", message);
    if (absl::StrContains(message, "has no field named")) {
      absl::StrAppend(
          &text,
          " If the file holds another kind of message, say which with "
          "--message;"
          " if it is from a newer TensorFlow, use the binary form.");
    }
  }

  std::string text;
};

void SkipByteOrderMark(io::ZeroCopyInputStream& stream) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  const void* data = nullptr;
  int size = 0;
  if (!stream.Next(&data, &size)) return;
  const bool marked =
      std::string_view(static_cast<const char*>(data), size).starts_with(kMark);
  stream.BackUp(size - (marked ? static_cast<int>(kMark.size()) : 0));
}

absl::Status Parse(io::FileInputStream& stream, std::string_view name,
                   Format format, Message& message) {
  if (format == Format::kBinary) {
    if (message.ParseFromZeroCopyStream(&stream)) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        name, ": this is not a binary ", message.GetDescriptor()->name(),
        ". Text needs the extension .pbtxt, and another kind of message needs "
        "--message."));
  }
  SkipByteOrderMark(stream);
  FirstError error;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxTextNesting);
  if (parser.Parse(&stream, &message)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, ":", error.text));
}

absl::Status CheckFitsInBinary(const Message& message) {
  if (message.ByteSizeLong() <= INT_MAX) return absl::OkStatus();
  return absl::OutOfRangeError(
      "the result is over 2 GB, which is more than a binary message can hold");
}

// Needs the sizes that ByteSizeLong() has cached.
void WriteBinary(const Message& message, io::ZeroCopyOutputStream& sink) {
  io::CodedOutputStream stream(&sink);
  stream.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&stream);
}

absl::Status WriteTo(int descriptor, const Message& message, Format format,
                     std::string_view name) {
  io::FileOutputStream stream(descriptor, kBlockSize);
  if (format == Format::kBinary) {
    WriteBinary(message, stream);
  } else {
    // It fails only if the stream does, which Flush() reports.
    static_cast<void>(TextFormat::Print(message, &stream));
  }
  if (stream.Flush()) return absl::OkStatus();
  return absl::ErrnoToStatus(stream.GetErrno(),
                             absl::StrCat("cannot write ", name));
}

}  // namespace

absl::StatusOr<Format> FormatOf(std::string_view path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".pb" || extension == ".meta") return Format::kBinary;
  if (extension == ".pbtxt" || extension == ".textproto" ||
      extension == ".txtpb")
    return Format::kText;
  return absl::InvalidArgumentError(
      absl::StrCat(path,
                   ": the name does not tell the format; end it in .pbtxt for "
                   "text or .pb for binary"));
}

absl::Status ReadMessage(const std::string& path, Format format,
                         Message& message) {
  const std::string name = path == "-" ? "standard input" : path;
  const int descriptor = path == "-" ? dup(STDIN_FILENO)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", name));
  io::FileInputStream stream(descriptor, kBlockSize);
  stream.SetCloseOnDelete(true);
  const absl::Status parsed = Parse(stream, name, format, message);
  if (stream.GetErrno() != 0)
    return absl::ErrnoToStatus(stream.GetErrno(),
                               absl::StrCat("cannot read ", name));
  HOIST_RETURN_IF_ERROR(parsed);
  // Most bytes of another kind parse too, as fields that the schema lacks.
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  if (!fields.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      name, ": it is empty, or holds no ", message.GetDescriptor()->name()));
}

absl::Status WriteMessage(Message& message, Format format,
                          const std::string& path) {
  if (format == Format::kBinary) {
    HOIST_RETURN_IF_ERROR(CheckFitsInBinary(message));
  } else {
    const size_t size = message.ByteSizeLong();
    message.DiscardUnknownFields();
    if (message.ByteSizeLong() != size) {
      return absl::FailedPreconditionError(
          "the input has fields that Hoist does not know, which text would "
          "lose; write a .pb file instead");
    }
  }
  if (path == "-")
    return WriteTo(STDOUT_FILENO, message, format, "standard output");

  const auto failure = [&] {
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", path));
  };
  // A link is written through, and a file that is replaced keeps its
  // permissions.
  std::error_code ignored;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(path, ignored);
  const std::string temporary =
      (target.parent_path() / absl::StrCat(".hoist-", getpid(), ".tmp"))
          .string();
  const int descriptor =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return failure();
  const absl::Cleanup remove_temporary = [&] { unlink(temporary.c_str()); };
  if (struct stat old{}; stat(target.c_str(), &old) == 0)
    fchmod(descriptor, old.st_mode);
  const absl::Status written = WriteTo(descriptor, message, format, path);
  if (close(descriptor) != 0 && written.ok()) return failure();
  HOIST_RETURN_IF_ERROR(written);
  return std::rename(temporary.c_str(), target.c_str()) == 0 ? absl::OkStatus()
                                                             : failure();
}

absl::StatusOr<std::string> SerializeDeterministically(const Message& message) {
  HOIST_RETURN_IF_ERROR(CheckFitsInBinary(message));
  std::string bytes;
  io::StringOutputStream sink(&bytes);
  WriteBinary(message, sink);
  return bytes;
}

}  // namespace hoist
