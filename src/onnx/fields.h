#pragma once

// Field numbers of onnx.proto, by message. They are frozen by the standard, and its generated header is slow to
// compile.

namespace trtmend::onnx::field {

// clang-format off
namespace model { enum { IrVersion = 1, Producer = 2, ProducerVersion = 3, Graph = 7, Opset = 8, Training = 20, Function = 25 }; }
namespace opset { enum { Domain = 1, Version = 2 }; }
namespace graph {
enum { Node = 1, Name = 2, Initializer = 5, Input = 11, Output = 12, ValueInfo = 13, SparseInitializer = 15 };
}
namespace node {
enum { Input = 1, Output = 2, Name = 3, OpType = 4, Attribute = 5, Doc = 6, Domain = 7, Overload = 8, Metadata = 9 };
}
namespace attribute {
enum { Name = 1, Float = 2, Int = 3, String = 4, Tensor = 5, Graph = 6, Floats = 7, Ints = 8, Strings = 9, Type = 20,
       Reference = 21 };
}
/// The values of an attribute's Type field.
namespace attribute_type { enum { Float = 1, Int, String, Tensor, Graph, Floats, Ints, Strings }; }
namespace tensor {
enum { Dims = 1, Type = 2, Floats = 4, Int32s = 5, Strings = 6, Int64s = 7, Name = 8, Raw = 9, Doubles = 10,
       UInt64s = 11, Doc = 12, ExternalData = 13, Location = 14, Metadata = 16 };
}
namespace sparse_tensor { enum { Values = 1 }; }
namespace value_info { enum { Name = 1, Type = 2 }; }
namespace type { enum { Tensor = 1, Sequence = 4, Denotation = 6, Optional = 9 }; }
/// Of a tensor, sequence or optional type.
namespace type_detail { enum { Element = 1, Shape = 2 }; }
namespace shape { enum { Dim = 1 }; }
namespace dim { enum { Size = 1, Name = 2 }; }
namespace entry { enum { Key = 1, Value = 2 }; }
namespace function {
enum { Name = 1, Input = 4, Output = 5, Node = 7, Opset = 9, Domain = 10, DefaultAttribute = 11, Overload = 13 };
}
// clang-format on

}  // namespace trtmend::onnx::field
