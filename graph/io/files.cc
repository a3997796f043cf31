#include "hoist/graph/io/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl.h"
#include "google/protobuf/text_format.h"
#include "hoist/graph/io/paths.h"
#include "hoist/graph/ir/status_macros.h"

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

// The first block of the stream, which is still to be read.
std::string Peek(io::ZeroCopyInputStream& stream) {
  const void* data = nullptr;
  int size = 0;
  if (!stream.Next(&data, &size)) return "";
  stream.BackUp(size);
  return {static_cast<const char*>(data), static_cast<size_t>(size)};
}

absl::Status Parse(io::FileInputStream& stream, std::string_view name,
                   Format format, Message& message) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string start = Peek(stream);
  if (start.find("TFL3") == 4)
    return absl::InvalidArgumentError(
        absl::StrCat(name,
                     ": this is a TensorFlow Lite model; optimize the graph "
                     "that it was converted from"));
  if (format == Format::kBinary) {
    if (message.ParseFromZeroCopyStream(&stream)) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        name, ": this is not a binary ", message.GetDescriptor()->name(),
        ". Text needs the extension .pbtxt, and another kind of message needs "
        "--message."));
  }
  if (start.starts_with(kByteOrderMark)) stream.Skip(kByteOrderMark.size());
  FirstError error;
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxTextNesting);
  if (parser.Parse(&stream, &message)) return absl::OkStatus();
  const bool has_control_characters = std::ranges::any_of(start, [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
  return absl::InvalidArgumentError(absl::StrCat(
      name, ":", error.text,
      has_control_characters
          ? " This does not look like UTF-8 text; a binary file needs the "
            "extension .pb, and a binary stream --binary_streams."
          : ""));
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
  if (struct stat file{};
      fstat(descriptor, &file) == 0 && file.st_size > INT_MAX)
    return absl::OutOfRangeError(absl::StrCat(
        name, ": it is over 2 GB, which is more than a message can hold"));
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

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status StagedFile::Write(std::string_view text) {
  return WriteWith([&](io::ZeroCopyOutputStream& sink) {
    io::CodedOutputStream(&sink).WriteString(text);
  });
}

absl::Status StagedFile::Write(Message& message, Format format) {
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
  return WriteWith([&](io::ZeroCopyOutputStream& sink) {
    if (format == Format::kBinary) return WriteBinary(message, sink);
    // It fails only if the stream does, which Flush() reports.
    static_cast<void>(TextFormat::Print(message, &sink));
  });
}

absl::StatusOr<int> StagedFile::Open() {
  if (path_ == "-") return dup(STDOUT_FILENO);
  if (IsWrittenInPlace(path_))
    return open(path_.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
  mode_t mode = access(path_.c_str(), F_OK) == 0 ? 0600 : 0666;
  if (struct stat source{};
      stat(source_.c_str(), &source) == 0 && S_ISREG(source.st_mode))
    mode &= source.st_mode | 0600;
  // A link is written through.
  HOIST_ASSIGN_OR_RETURN(const std::filesystem::path target, Resolve(path_));
  const std::string name =
      (target.parent_path() /
       absl::StrCat(".hoist-", getpid(), "-", absl::Hex(this)))
          .string();
  const int descriptor =
      open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor >= 0) {
    temporary_ = name;
    target_ = target.string();
  }
  return descriptor;
}

absl::Status StagedFile::WriteWith(
    absl::FunctionRef<void(io::ZeroCopyOutputStream&)> write) {
  const std::string failure =
      absl::StrCat("cannot write ", path_ == "-" ? "standard output" : path_);
  HOIST_ASSIGN_OR_RETURN(const int descriptor, Open());
  if (descriptor < 0) return absl::ErrnoToStatus(errno, failure);
  io::FileOutputStream stream(descriptor, kBlockSize);
  write(stream);
  if (!stream.Close()) return absl::ErrnoToStatus(stream.GetErrno(), failure);
  return temporary_.empty() ? absl::OkStatus()
                            : InheritPermissions(target_, temporary_);
}

absl::Status StagedFile::Commit() {
  if (!temporary_.empty() &&
      std::rename(temporary_.c_str(), target_.c_str()) != 0)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", path_));
  temporary_.clear();
  return absl::OkStatus();
}

absl::Status WriteMessage(Message& message, Format format,
                          const std::string& path, const std::string& source) {
  StagedFile file(path, source);
  HOIST_RETURN_IF_ERROR(file.Write(message, format));
  return file.Commit();
}

absl::StatusOr<std::string> SerializeDeterministically(const Message& message) {
  HOIST_RETURN_IF_ERROR(CheckFitsInBinary(message));
  std::string bytes;
  io::StringOutputStream sink(&bytes);
  WriteBinary(message, sink);
  return bytes;
}

}  // namespace hoist
