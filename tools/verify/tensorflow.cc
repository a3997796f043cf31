#include "hoist/tools/verify/tensorflow.h"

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
#include "hoist/graph/status_macros.h"

namespace hoist {
namespace {

constexpr const char* kLibraries[] = {"libtensorflow_cc.so.2",
                                      "libtensorflow.so.2"};
// Of a TF_TString.
constexpr size_t kStringSize = 24;

// A TF_Output.
struct Endpoint {
  void* operation;
  int index;
};

// Calls the C API by name. Its objects are all plain pointers here.
class Api {
 public:
  using Owned = std::shared_ptr<void>;

  explicit Api(void* library) : library_(library) {}

  template <typename Result = void*, typename... Arguments>
  Result Call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library_, name))(
        arguments...);
  }

  Owned Own(void* object, const char* deleter) const {
    return {object, [api = *this, deleter](void* owned) {
              api.Call<void>(deleter, owned);
            }};
  }

  // Runs `call` with a TF_Status.
  absl::Status Checked(absl::FunctionRef<void(void*)> call) const {
    const Owned status = Own(Call("TF_NewStatus"), "TF_DeleteStatus");
    call(status.get());
    return {
        static_cast<absl::StatusCode>(Call<int>("TF_GetCode", status.get())),
        Call<const char*>("TF_Message", status.get())};
  }

 private:
  void* library_;
};

class ApiSession : public Session {
 public:
  explicit ApiSession(Api api)
      : api_(api),
        graph_(api.Own(api.Call("TF_NewGraph"), "TF_DeleteGraph")),
        options_(api.Own(api.Call("TF_NewSessionOptions"),
                         "TF_DeleteSessionOptions")) {}

  ~ApiSession() override {
    if (session_ != nullptr)
      api_.Checked([&](void* status) {
            api_.Call<void>("TF_DeleteSession", session_, status);
          })
          .IgnoreError();
  }

  absl::Status Import(const std::string& serialized) {
    const Api::Owned buffer =
        api_.Own(api_.Call("TF_NewBufferFromString", serialized.data(),
                           serialized.size()),
                 "TF_DeleteBuffer");
    const Api::Owned options =
        api_.Own(api_.Call("TF_NewImportGraphDefOptions"),
                 "TF_DeleteImportGraphDefOptions");
    HOIST_RETURN_IF_ERROR(api_.Checked([&](void* status) {
      api_.Call<void>("TF_GraphImportGraphDef", graph_.get(), buffer.get(),
                      options.get(), status);
    }));
    return api_.Checked([&](void* status) {
      session_ =
          api_.Call("TF_NewSession", graph_.get(), options_.get(), status);
    });
  }

  absl::Status Restore(const std::string& folder,
                       const std::vector<std::string>& tags) {
    std::vector<const char*> names(tags.size());
    for (int i = 0; i < tags.size(); ++i) names[i] = tags[i].c_str();
    void* const none = nullptr;
    return api_.Checked([&](void* status) {
      session_ =
          api_.Call("TF_LoadSessionFromSavedModel", options_.get(), none,
                    folder.c_str(), names.data(),
                    static_cast<int>(names.size()), graph_.get(), none, status);
    });
  }

  absl::StatusOr<std::vector<Tensor>> Run(
      const Feeds& feeds, const std::vector<std::string>& fetches) override {
    std::vector<Api::Owned> owned;
    std::vector<Endpoint> inputs;
    std::vector<void*> values;
    for (const auto& [name, tensor] : feeds) {
      HOIST_ASSIGN_OR_RETURN(inputs.emplace_back(), Find(name));
      values.push_back(owned.emplace_back(ToApi(tensor)).get());
    }
    std::vector<Endpoint> outputs(fetches.size());
    for (int i = 0; i < fetches.size(); ++i) {
      HOIST_ASSIGN_OR_RETURN(outputs[i], Find(fetches[i]));
    }
    std::vector<void*> results(fetches.size());
    void* const none = nullptr;
    HOIST_RETURN_IF_ERROR(api_.Checked([&](void* status) {
      api_.Call<void>("TF_SessionRun", session_, none, inputs.data(),
                      values.data(), static_cast<int>(inputs.size()),
                      outputs.data(), results.data(),
                      static_cast<int>(outputs.size()), none, 0, none, status);
    }));
    std::vector<Tensor> tensors(results.size());
    for (int i = 0; i < results.size(); ++i)
      tensors[i] = FromApi(api_.Own(results[i], "TF_DeleteTensor").get());
    return tensors;
  }

 private:
  absl::StatusOr<Endpoint> Find(const std::string& name) const {
    const std::pair<std::string, std::string> parts = absl::StrSplit(name, ':');
    Endpoint endpoint{
        api_.Call("TF_GraphOperationByName", graph_.get(), parts.first.c_str()),
        0};
    if (endpoint.operation != nullptr &&
        (parts.second.empty() ||
         absl::SimpleAtoi(parts.second, &endpoint.index)))
      return endpoint;
    return absl::NotFoundError(
        absl::StrCat("the graph has no tensor '", name, "'"));
  }

  Api::Owned ToApi(const Tensor& tensor) const {
    const size_t size =
        tensor.bytes.size() + kStringSize * tensor.strings.size();
    void* made = api_.Call("TF_AllocateTensor", static_cast<int>(tensor.dtype),
                           tensor.shape.data(),
                           static_cast<int>(tensor.shape.size()), size);
    char* data = api_.Call<char*>("TF_TensorData", made);
    tensor.bytes.copy(data, tensor.bytes.size());
    for (const std::string& text : tensor.strings) {
      api_.Call<void>("TF_StringInit", data);
      api_.Call<void>("TF_StringAssignView", data, text.data(), text.size());
      data += kStringSize;
    }
    return api_.Own(made, "TF_DeleteTensor");
  }

  Tensor FromApi(void* made) const {
    Tensor tensor{static_cast<DType>(api_.Call<int>("TF_TensorType", made)),
                  std::vector<int64_t>(api_.Call<int>("TF_NumDims", made))};
    for (int i = 0; i < tensor.shape.size(); ++i)
      tensor.shape[i] = api_.Call<int64_t>("TF_Dim", made, i);
    const char* data = api_.Call<const char*>("TF_TensorData", made);
    if (tensor.dtype != DType::kString) {
      tensor.bytes.assign(data,
                          data + api_.Call<size_t>("TF_TensorByteSize", made));
      return tensor;
    }
    for (int64_t i = 0; i < tensor.size(); ++i, data += kStringSize)
      tensor.strings.emplace_back(
          api_.Call<const char*>("TF_StringGetDataPointer", data),
          api_.Call<size_t>("TF_StringGetSize", data));
    return tensor;
  }

  Api api_;
  Api::Owned graph_;
  Api::Owned options_;
  void* session_ = nullptr;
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
  if (library != nullptr && dlsym(library, "TF_StringAssignView") != nullptr)
    return TensorFlow(library);
  return absl::NotFoundError(absl::StrCat(
      "--verify needs TensorFlow 2, and ",
      location.empty() ? "found none"
                       : absl::StrCat("cannot load it from ", location),
      ". Give --tensorflow the path of libtensorflow_cc.so.2 or of the folder "
      "of the tensorflow package, or activate a Python environment that has "
      "it."));
}

absl::StatusOr<std::unique_ptr<Session>> TensorFlow::OpenGraph(
    const std::string& serialized) const {
  auto session = std::make_unique<ApiSession>(Api(library_));
  HOIST_RETURN_IF_ERROR(session->Import(serialized));
  return session;
}

absl::StatusOr<std::unique_ptr<Session>> TensorFlow::OpenSavedModel(
    const std::string& folder, const std::vector<std::string>& tags) const {
  auto session = std::make_unique<ApiSession>(Api(library_));
  HOIST_RETURN_IF_ERROR(session->Restore(folder, tags));
  return session;
}

}  // namespace hoist
