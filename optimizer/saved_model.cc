#include "hoist/optimizer/saved_model.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/arena.h"
#include "hoist/graph/files.h"
#include "hoist/graph/status_macros.h"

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

bool IsBelow(const fs::path& path, const fs::path& folder) {
  return path != folder &&
         std::ranges::mismatch(folder, path).in1 == folder.end();
}

absl::StatusOr<fs::path> Resolve(const std::string& folder) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(folder, error), error);
  HOIST_RETURN_IF_ERROR(Failure(error, "find", folder));
  return path.has_filename() ? path : path.parent_path();
}

// Links are copied as what they point to, so the copy stands alone and nothing
// is ever written through one.
absl::Status CopyOtherFiles(const fs::path& from, const fs::path& to) {
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(from, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    const fs::path name = entry->path().lexically_relative(from);
    // The fingerprint is a hash of the graph as it was.
    if (name == "saved_model.pb" || name == "saved_model.pbtxt" ||
        name == "fingerprint.pb")
      continue;
    if (!entry->is_directory(error)) {
      fs::copy_file(entry->path(), to / name, error);
    } else if (const fs::path target = fs::canonical(entry->path(), error);
               target == to || IsBelow(to, target) ||
               IsBelow(entry->path(), target)) {
      return absl::InvalidArgumentError(absl::StrCat(
          entry->path().string(),
          " links to a folder that holds the model or the output"));
    } else {
      fs::create_directory(to / name, error);
    }
    HOIST_RETURN_IF_ERROR(Failure(error, "copy", entry->path()));
  }
  return Failure(error, "read", from);
}

absl::StatusOr<Report> OptimizeAll(proto::SavedModel& model,
                                   const OptimizeOptions& options) {
  Report all;
  for (proto::MetaGraphDef& meta_graph : *model.mutable_meta_graphs()) {
    HOIST_ASSIGN_OR_RETURN(const Report report, Optimize(meta_graph, options));
    all.loops.insert(all.loops.end(), report.loops.begin(), report.loops.end());
    all.dot += report.dot;
  }
  return all;
}

}  // namespace

absl::StatusOr<std::string> ReadSavedModel(const fs::path& folder,
                                           proto::SavedModel& model) {
  std::error_code error;
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (!fs::exists(folder / name, error)) continue;
    HOIST_RETURN_IF_ERROR(
        ReadMessage((folder / name).string(), *FormatOf(name), model));
    if (!model.meta_graphs().empty()) return name;
    return absl::InvalidArgumentError(
        absl::StrCat((folder / name).string(), ": it holds no graph"));
  }
  return absl::NotFoundError(absl::StrCat(
      folder.string(),
      ": there is no saved_model.pb or saved_model.pbtxt in this folder"));
}

absl::StatusOr<Report> RewriteSavedModel(const std::string& input,
                                         const std::string& output,
                                         const OptimizeOptions& options,
                                         bool overwrite, Approval approve) {
  HOIST_ASSIGN_OR_RETURN(const fs::path from, Resolve(input));
  HOIST_ASSIGN_OR_RETURN(const fs::path to, Resolve(output));
  std::error_code error;
  const bool exists = fs::exists(to, error);
  if (IsBelow(from, to) || IsBelow(to, from))
    return absl::InvalidArgumentError(absl::StrCat(
        output, ": one of the input and the output lies inside the other"));
  if (exists && !fs::is_directory(to, error))
    return absl::InvalidArgumentError(absl::StrCat(
        output, ": a SavedModel needs a folder, and this is a file"));
  const bool replaces = exists && !fs::is_empty(to, error);
  if (replaces && !overwrite)
    return absl::AlreadyExistsError(
        absl::StrCat(output, ": the folder exists; --overwrite replaces it"));

  google::protobuf::Arena arena;
  auto& model = *google::protobuf::Arena::Create<proto::SavedModel>(&arena);
  HOIST_ASSIGN_OR_RETURN(const std::string name, ReadSavedModel(input, model));
  absl::StatusOr<Report> report = OptimizeAll(model, options);
  if (!report.ok())
    return absl::InvalidArgumentError(
        absl::StrCat(input, ": ", report.status().message()));

  // The staging folder is private, and the model in it gets the usual
  // permissions.
  std::string staging = (to.parent_path() / ".hoist-XXXXXX").string();
  if (mkdtemp(staging.data()) == nullptr)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", output));
  const absl::Cleanup remove_staging = [&] { fs::remove_all(staging, error); };
  const fs::path staged = fs::path(staging) / "model";
  fs::create_directory(staged, error);
  HOIST_RETURN_IF_ERROR(Failure(error, "write", output));
  HOIST_RETURN_IF_ERROR(CopyOtherFiles(from, staged));
  HOIST_RETURN_IF_ERROR(
      WriteMessage(model, *FormatOf(name), (staged / name).string()));
  HOIST_RETURN_IF_ERROR(approve(*report, staged.string()));
  if (syscall(SYS_renameat2, AT_FDCWD, staged.c_str(), AT_FDCWD, to.c_str(),
              replaces ? RENAME_EXCHANGE : 0) != 0)
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", output));
  return report;
}

absl::StatusOr<Report> OptimizeSavedModel(const std::string& input,
                                          const std::string& output,
                                          const OptimizeOptions& options,
                                          bool overwrite) {
  return RewriteSavedModel(
      input, output, options, overwrite,
      [](const Report&, const std::string&) { return absl::OkStatus(); });
}

}  // namespace hoist
