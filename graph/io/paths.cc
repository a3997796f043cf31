#include "hoist/graph/io/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace hoist {

namespace fs = std::filesystem;

bool IsWrittenInPlace(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode) &&
         (!S_ISREG(status.st_mode) || status.st_nlink == 0);
}

absl::StatusOr<fs::path> Resolve(const std::string& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path resolved = fs::absolute(path, error);
  if (IsWrittenInPlace(path)) return resolved;
  for (int links = 0; !error && links < kMaxLinks; ++links) {
    resolved = fs::weakly_canonical(resolved, error);
    if (error) break;
    if (!resolved.has_filename()) resolved = resolved.parent_path();
    if (std::error_code missing; !fs::is_symlink(resolved, missing))
      return resolved;
    resolved = resolved.parent_path() / fs::read_symlink(resolved, error);
  }
  return absl::ErrnoToStatus(error ? error.value() : ELOOP,
                             absl::StrCat("cannot find ", path));
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

absl::Status CheckFolderTakes(const fs::path& path, const std::string& given) {
  if (access((path.parent_path() / ".").c_str(), W_OK | X_OK) == 0)
    return absl::OkStatus();
  return absl::ErrnoToStatus(errno, absl::StrCat("cannot write ", given));
}

absl::Status InheritPermissions(const fs::path& old,
                                const fs::path& successor) {
  struct stat was{};
  if (stat(old.c_str(), &was) != 0) return absl::OkStatus();
  // What one group was allowed must not pass to another.
  if (chown(successor.c_str(), was.st_uid, was.st_gid) != 0 &&
      chown(successor.c_str(), static_cast<uid_t>(-1), was.st_gid) != 0)
    was.st_mode &= ~S_IRWXG;
  // Some file systems have no permissions, and refuse to change them.
  struct stat is{};
  if (chmod(successor.c_str(), was.st_mode) == 0 ||
      (stat(successor.c_str(), &is) == 0 &&
       (is.st_mode & ~was.st_mode & ALLPERMS) == 0))
    return absl::OkStatus();
  return absl::ErrnoToStatus(
      errno, absl::StrCat("cannot keep the permissions of ", old.string()));
}

}  // namespace hoist
