#include "hoist/tools/cli/verify/tensorflow.h"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {
namespace {

constexpr const char* kLibraries[] = {"libtensorflow_cc.so.2",
                                      "libtensorflow.so.2"};
class ApiSession : public Session {
 public:
  explicit ApiSession(const tf::SessionApi& api)
      : api_(api),
        graph_(api.TF_NewGraph(), api.TF_DeleteGraph),
        options_(api.TF_NewSessionOptions(), api.TF_DeleteSessionOptions) {}

  ~ApiSession() override {
    if (session_ != nullptr)
      api_.TF_DeleteSession(session_, api_.NewStatus().get());
  }

  absl::Status Import(const std::string& serialized) {
    const tf::Owned<tf::Buffer> buffer(
        api_.TF_NewBufferFromString(serialized.data(), serialized.size()),
        api_.TF_DeleteBuffer);
    const tf::Owned<tf::ImportOptions> options(
        api_.TF_NewImportGraphDefOptions(),
        api_.TF_DeleteImportGraphDefOptions);
    HOIST_RETURN_IF_ERROR(Checked([&](tf::Status* status) {
      api_.TF_GraphImportGraphDef(graph_.get(), buffer.get(), options.get(),
                                  status);
    }));
    return Checked([&](tf::Status* status) {
      session_ = api_.TF_NewSession(graph_.get(), options_.get(), status);
    });
  }

  absl::Status Restore(const std::string& folder,
                       const std::vector<std::string>& tags) {
    std::vector<const char*> names(tags.size());
    for (int i = 0; i < tags.size(); ++i) names[i] = tags[i].c_str();
    return Checked([&](tf::Status* status) {
      session_ = api_.TF_LoadSessionFromSavedModel(
          options_.get(), nullptr, folder.c_str(), names.data(),
          std::ssize(names), graph_.get(), nullptr, status);
    });
  }

  absl::StatusOr<std::vector<Tensor>> Run(
      const Feeds& feeds, const std::vector<std::string>& fetches) override {
    std::vector<tf::Owned<tf::Tensor>> owned;
    std::vector<tf::Output> inputs;
    std::vector<tf::Tensor*> values;
    for (const auto& [name, tensor] : feeds) {
      HOIST_ASSIGN_OR_RETURN(inputs.emplace_back(), Find(name));
      values.push_back(owned.emplace_back(ToApi(tensor)).get());
    }
    std::vector<tf::Output> outputs(fetches.size());
    for (int i = 0; i < fetches.size(); ++i) {
      HOIST_ASSIGN_OR_RETURN(outputs[i], Find(fetches[i]));
    }
    std::vector<tf::Tensor*> results(fetches.size());
    HOIST_RETURN_IF_ERROR(Checked([&](tf::Status* status) {
      api_.TF_SessionRun(session_, nullptr, inputs.data(), values.data(),
                         std::ssize(inputs), outputs.data(), results.data(),
                         std::ssize(outputs), nullptr, 0, nullptr, status);
    }));
    std::vector<Tensor> tensors(results.size());
    for (int i = 0; i < results.size(); ++i)
      tensors[i] = FromApi(Own(results[i]).get());
    return tensors;
  }

 private:
  absl::Status Checked(absl::FunctionRef<void(tf::Status*)> call) const {
    const tf::Owned<tf::Status> status = api_.NewStatus();
    call(status.get());
    return {static_cast<absl::StatusCode>(api_.TF_GetCode(status.get())),
            api_.TF_Message(status.get())};
  }

  tf::Owned<tf::Tensor> Own(tf::Tensor* tensor) const {
    return {tensor, api_.TF_DeleteTensor};
  }

  absl::StatusOr<tf::Output> Find(const std::string& name) const {
    const std::pair<std::string, std::string> parts = absl::StrSplit(name, ':');
    tf::Output output{
        api_.TF_GraphOperationByName(graph_.get(), parts.first.c_str()), 0};
    if (output.operation != nullptr &&
        (parts.second.empty() || absl::SimpleAtoi(parts.second, &output.index)))
      return output;
    return absl::NotFoundError(
        absl::StrCat("the graph has no tensor '", name, "'"));
  }

  tf::Owned<tf::Tensor> ToApi(const Tensor& tensor) const {
    tf::Owned<tf::Tensor> made = Own(api_.TF_AllocateTensor(
        static_cast<tf::DataType>(tensor.dtype), tensor.shape.data(),
        std::ssize(tensor.shape),
        tensor.bytes.size() + sizeof(tf::String) * tensor.strings.size()));
    void* data = api_.TF_TensorData(made.get());
    tensor.bytes.copy(static_cast<char*>(data), tensor.bytes.size());
    auto* element = static_cast<tf::String*>(data);
    for (const std::string& text : tensor.strings) {
      api_.TF_StringInit(element);
      api_.TF_StringAssignView(element++, text.data(), text.size());
    }
    return made;
  }

  Tensor FromApi(const tf::Tensor* made) const {
    Tensor tensor{static_cast<DType>(api_.TF_TensorType(made)),
                  std::vector<int64_t>(api_.TF_NumDims(made))};
    for (int i = 0; i < tensor.shape.size(); ++i)
      tensor.shape[i] = api_.TF_Dim(made, i);
    const void* data = api_.TF_TensorData(made);
    if (tensor.dtype != DType::kString) {
      const auto* bytes = static_cast<const char*>(data);
      tensor.bytes.assign(bytes, bytes + api_.TF_TensorByteSize(made));
      return tensor;
    }
    for (const tf::String& element :
         absl::Span(static_cast<const tf::String*>(data), tensor.size()))
      tensor.strings.emplace_back(api_.TF_StringGetDataPointer(&element),
                                  api_.TF_StringGetSize(&element));
    return tensor;
  }

  tf::SessionApi api_;
  tf::Owned<tf::Graph> graph_;
  tf::Owned<tf::SessionOptions> options_;
  tf::Session* session_ = nullptr;
};

// Empty if Python has no such package. It is found without being imported.
std::string PythonPackageFolder() {
  constexpr char kCommand[] =
      "python3 -I -c 'import importlib.util as u; "
      "print(u.find_spec(\"tensorflow\").submodule_search_locations[0])' "
      "2>/dev/null";
  const std::unique_ptr<FILE, int (*)(FILE*)> python(
      popen(kCommand, "r"), pclose);  // NOLINT(bugprone-command-processor)
  std::array<char, 4096> line{};
  if (python == nullptr ||
      std::fgets(line.data(), line.size(), python.get()) == nullptr)
    return "";
  return std::string(absl::StripTrailingAsciiWhitespace(line.data()));
}

// A library finds those that it needs from where it really is, not from a link.
void* Open(const std::filesystem::path& path) {
  std::error_code ignored;
  return dlopen(path.has_parent_path()
                    ? std::filesystem::weakly_canonical(path, ignored).c_str()
                    : path.c_str(),
                RTLD_LAZY);
}

// An empty `folder` stands for those that the system searches.
void* OpenIn(const std::filesystem::path& folder) {
  for (const char* name : kLibraries) {
    if (void* library = Open(folder / name)) return library;
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<TensorFlow> TensorFlow::Load(const std::string& location) {
  setenv("TF_CPP_MIN_LOG_LEVEL", "3", /*overwrite=*/0);
  std::error_code ignored;
  void* library =
      location.empty() || std::filesystem::is_directory(location, ignored)
          ? OpenIn(location)
          : Open(location);
  if (library == nullptr && location.empty())
    library = OpenIn(PythonPackageFolder());
  if (const tf::SessionApi api(library);
      library != nullptr && api.missing() == nullptr)
    return TensorFlow(api);
  return absl::NotFoundError(absl::StrCat(
      "--verify needs TensorFlow 2, and ",
      location.empty() ? "found none"
                       : absl::StrCat("cannot load it from ", location),
      ". Give --tensorflow the path of libtensorflow_cc.so.2 or of the folder "
      "of the tensorflow package, or activate a Python environment that has "
      "it."));
}

absl::Status TensorFlow::LoadPlugin(const std::string& path) {
  if (Open(std::filesystem::path(".") / path) != nullptr)
    return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("--plugin: ", dlerror()));
}

absl::StatusOr<std::unique_ptr<Session>> TensorFlow::OpenGraph(
    const std::string& serialized) const {
  auto session = std::make_unique<ApiSession>(api_);
  HOIST_RETURN_IF_ERROR(session->Import(serialized));
  return session;
}

absl::StatusOr<std::unique_ptr<Session>> TensorFlow::OpenSavedModel(
    const std::string& folder, const std::vector<std::string>& tags) const {
  auto session = std::make_unique<ApiSession>(api_);
  HOIST_RETURN_IF_ERROR(session->Restore(folder, tags));
  return session;
}

}  // namespace hoist
