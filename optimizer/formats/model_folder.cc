#include "hoist/optimizer/formats/model_folder.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ranges>
#include <string_view>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "hoist/graph/io/paths.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {

namespace {

namespace fs = std::filesystem;

absl::Status Failure(const std::error_code& error, std::string_view action,
                     const fs::path& path) {
  return error ? absl::ErrnoToStatus(
                     error.value(),
                     absl::StrCat("cannot ", action, " ", path.string()))
               : absl::OkStatus();
}

absl::Status Refuse(const fs::path& path, std::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(path.string(), ": ", why));
}

constexpr std::string_view kGraphFiles[] = {"saved_model.pb",
                                            "saved_model.pbtxt"};

// The copy is open to no more users than `original`, nor than the umask allows.
absl::Status CopyFolder(const fs::path& original, const fs::path& copy) {
  struct stat status{};
  if (stat(original.c_str(), &status) == 0 &&
      mkdir(copy.c_str(), status.st_mode | S_IRWXU) == 0)
    return absl::OkStatus();
  return absl::ErrnoToStatus(errno,
                             absl::StrCat("cannot copy ", original.string()));
}

}  // namespace

absl::StatusOr<std::string> FindGraphFile(const fs::path& folder) {
  for (const std::string_view name : kGraphFiles) {
    std::error_code missing;
    const fs::file_status status = fs::status(folder / name, missing);
    if (fs::exists(status) && !fs::is_directory(status))
      return std::string(name);
  }
  return absl::NotFoundError(absl::StrCat(folder.string(), ": there is no ",
                                          kGraphFiles[0], " or ",
                                          kGraphFiles[1], " in this folder"));
}

absl::StatusOr<std::vector<ModelEntry>> ListModel(const std::string& folder) {
  HOIST_ASSIGN_OR_RETURN(const fs::path root, Resolve(folder));
  std::vector<ModelEntry> entries;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(root, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const fs::path resolved = fs::canonical(entry->path(), error);
    HOIST_RETURN_IF_ERROR(Failure(error, "read", entry->path()));
    if (resolved != entry->path() && IsWithin(entry->path(), resolved))
      return Refuse(entry->path(), "it links to a folder that holds the model");
    entries.push_back({entry->path().lexically_relative(root), resolved,
                       entry->is_directory(error)});
  }
  HOIST_RETURN_IF_ERROR(Failure(error, "read", folder));
  return entries;
}

StagedModel::~StagedModel() {
  if (staging_.empty()) return;
  std::error_code error;
  // The model that was replaced may have folders that are write-protected.
  for (fs::recursive_directory_iterator entry(staging_, error), end;
       !error && entry != end; entry.increment(error)) {
    if (fs::is_directory(entry->symlink_status(error)))
      fs::permissions(*entry, fs::perms::owner_all, fs::perm_options::add,
                      error);
  }
  fs::remove_all(staging_, error);
}

absl::Status StagedModel::Plan(const std::string& input,
                               const std::string& output, bool overwrite) {
  output_ = output;
  HOIST_ASSIGN_OR_RETURN(from_, Resolve(input));
  HOIST_ASSIGN_OR_RETURN(to_, Resolve(output));
  if (from_ != to_ && (IsWithin(from_, to_) || IsWithin(to_, from_)))
    return Refuse(output,
                  "one of the input and the output lies inside the other");
  std::error_code error;
  if (fs::exists(to_, error)) {
    if (!fs::is_directory(to_, error))
      return Refuse(output, "a SavedModel needs a folder, and this is a file");
    replaces_ = !fs::is_empty(to_, error);
    HOIST_RETURN_IF_ERROR(Failure(error, "read", output));
    HOIST_RETURN_IF_ERROR(CheckFolderTakes(to_ / kGraphFiles[0], output));
  }
  if (replaces_ && !FindGraphFile(to_).ok())
    return absl::AlreadyExistsError(
        absl::StrCat(output,
                     ": the folder is neither a SavedModel nor empty, so not "
                     "even --overwrite replaces it"));
  if (replaces_ && !overwrite)
    return absl::AlreadyExistsError(
        absl::StrCat(output, ": the folder exists; --overwrite replaces it"));
  HOIST_RETURN_IF_ERROR(CheckFolderTakes(to_, output));
  HOIST_RETURN_IF_ERROR(FindGraphFile(input).status());

  HOIST_ASSIGN_OR_RETURN(entries_, ListModel(input));
  for (const ModelEntry& entry : entries_) {
    if (IsWithin(to_, entry.resolved))
      return Refuse(input / entry.name,
                    "it links to a folder that holds the output");
    if (from_ != to_ && IsWithin(entry.resolved, to_))
      return Refuse(input / entry.name,
                    "it links into the output, which would be replaced");
  }
  return absl::OkStatus();
}

absl::StatusOr<fs::path> StagedModel::Copy() {
  std::string staging = (to_.parent_path() / ".hoist-XXXXXX").string();
  if (mkdtemp(staging.data()) == nullptr)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", output_));
  staging_ = staging;
  HOIST_RETURN_IF_ERROR(CopyFolder(from_, staged()));
  for (const auto& [name, resolved, is_folder] : entries_) {
    std::error_code error;
    if (is_folder) {
      HOIST_RETURN_IF_ERROR(CopyFolder(resolved, staged() / name));
    } else if (std::ranges::count(kGraphFiles, name.native()) == 0 &&
               name != "fingerprint.pb") {
      // The fingerprint is a hash of the graph as it was.
      fs::copy_file(resolved, staged() / name, error);
    }
    HOIST_RETURN_IF_ERROR(Failure(error, "copy", from_ / name));
  }
  return staged();
}

absl::Status StagedModel::Commit() {
  for (const ModelEntry& entry : entries_ | std::views::reverse) {
    std::error_code missing;
    const fs::path successor = staged() / entry.name;
    if (fs::exists(successor, missing) &&
        fs::is_directory(to_ / entry.name, missing) == entry.is_folder)
      HOIST_RETURN_IF_ERROR(InheritPermissions(to_ / entry.name, successor));
  }
  HOIST_RETURN_IF_ERROR(InheritPermissions(to_, staged()));
  if (syscall(SYS_renameat2, AT_FDCWD, staged().c_str(), AT_FDCWD, to_.c_str(),
              replaces_ ? RENAME_EXCHANGE : 0) != 0)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", output_));
  return absl::OkStatus();
}

}  // namespace hoist
