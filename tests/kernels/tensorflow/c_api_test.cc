// The binding has the types of TensorFlow's own headers.

#include "hoist/kernels/tensorflow/c_api.h"

#include <cstddef>
#include <type_traits>

#include "gtest/gtest.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"

namespace hoist::tf {
namespace {

template <typename T>
struct Theirs : std::type_identity<T> {};
template <typename T>
struct Theirs<T*> : std::add_pointer<typename Theirs<T>::type> {};
template <typename T>
struct Theirs<const T> : std::add_const<typename Theirs<T>::type> {};
template <typename Result, typename... Parameters>
struct Theirs<Result(Parameters...)>
    : std::type_identity<typename Theirs<Result>::type(
          typename Theirs<Parameters>::type...)> {};

#define STANDS_FOR(ours, theirs) \
  template <>                    \
  struct Theirs<ours> : std::type_identity<theirs> {}
STANDS_FOR(Buffer, TF_Buffer);
STANDS_FOR(Code, TF_Code);
STANDS_FOR(Construction, TF_OpKernelConstruction);
STANDS_FOR(Context, TF_OpKernelContext);
STANDS_FOR(DataType, TF_DataType);
STANDS_FOR(Graph, TF_Graph);
STANDS_FOR(ImportOptions, TF_ImportGraphDefOptions);
STANDS_FOR(KernelBuilder, TF_KernelBuilder);
STANDS_FOR(OpBuilder, TF_OpDefinitionBuilder);
STANDS_FOR(Operation, TF_Operation);
STANDS_FOR(Output, TF_Output);
STANDS_FOR(Session, TF_Session);
STANDS_FOR(SessionOptions, TF_SessionOptions);
STANDS_FOR(ShapeContext, TF_ShapeInferenceContext);
STANDS_FOR(Status, TF_Status);
STANDS_FOR(String, TF_TString);
STANDS_FOR(Tensor, TF_Tensor);

#define EXPECT_THEIR_TYPE(name, ...)                                         \
  EXPECT_TRUE((std::is_same_v<Theirs<__VA_ARGS__>::type, decltype(::name)>)) \
      << #name;

TEST(CApiTest, EachFunctionHasTheirType){
    HOIST_TF_COMMON_FUNCTIONS(EXPECT_THEIR_TYPE)
        HOIST_TF_KERNEL_FUNCTIONS(EXPECT_THEIR_TYPE)
            HOIST_TF_SESSION_FUNCTIONS(EXPECT_THEIR_TYPE)}

TEST(CApiTest, StructsAndEnumsHaveTheirLayout) {
  EXPECT_EQ(sizeof(Buffer), sizeof(TF_Buffer));
  EXPECT_EQ(offsetof(Buffer, length), offsetof(TF_Buffer, length));
  EXPECT_EQ(sizeof(Output), sizeof(TF_Output));
  EXPECT_EQ(offsetof(Output, index), offsetof(TF_Output, index));
  EXPECT_EQ(sizeof(String), sizeof(TF_TString));
  EXPECT_EQ(sizeof(Code), sizeof(TF_Code));
  EXPECT_EQ(static_cast<TF_Code>(Code::kOk), TF_OK);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kFloat), TF_FLOAT);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kDouble), TF_DOUBLE);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kInt32), TF_INT32);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kUint8), TF_UINT8);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kInt64), TF_INT64);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kBool), TF_BOOL);
  EXPECT_EQ(static_cast<TF_DataType>(DataType::kHalf), TF_HALF);
}

TEST(CApiTest, NamesAFunctionThatIsMissing) {
  EXPECT_NE(KernelApi(nullptr).missing(), nullptr);
}

}  // namespace
}  // namespace hoist::tf
