// The parser's wording is from its source; the closed builder's is from TensorRT-RTX and from public reports.

#include "logs/patterns.h"

namespace trtmend::logs {
namespace {

using enum Kind;
using enum Weight;

// clang-format off
constexpr Pattern kPatterns[] = {
    // What the calling program says when it is handed no engine.
    {Other, R"(^\w+Error: .*('NoneType'|__enter__)|Assertion .(engine|network|context|plan)\w*( != nullptr)?' failed)",
     "the run failed, and the log does not say why", {}, Echo},

    // Files.
    {BadFile, R"(no field named "?version|git-lfs)",
     "the file is a Git LFS pointer, not the model", "run `git lfs pull`, or download the file itself"},
    {BadFile, R"(Failed to open file|from external file|external (weights|data) file|size for the external weights|Relative paths to parent|external data.*(not|missing|fail))",
     "the model's weights are in another file, which the parser could not read",
     "keep the data file beside the model, and parse from the model's path, not from memory"},
    {BadFile, R"(protobuf.*(2 ?GB|too (big|large)|exceed)|exceeds? maximum protobuf)",
     "the model is past protobuf's 2 GB", "save it with external data"},
    {BadFile, R"(Could not open file|(ONNX|model) file \S* ?(was |is )?(not found|is empty)|Failed to read from file|Input is not a regular file|input file cannot be found|(Cannot|Could not|Unable to) (access|find|open|read) (the )?(ONNX|model) file|\.onnx\S* (not found|does not exist)|No such file or directory: \S*onnx|NO_SUCHFILE)",
     "the model's file is not where the command says"},
    {BadFile, R"(MODEL_DESERIALIZE_FAILED|Error parsing text-format|ParseFrom(CodedStream|Array|String)|Failed to parse the ONNX model[.!;]|Protobuf parsing failed|Wire format was corrupt|Invalid ONNX (model|file)|ModelProto does not have a graph|INVALID_PROTOBUF|DecodeError|Error parsing message|Size mismatch when importing initializer)",
     "the file is not a whole ONNX model"},

    // Plugins and engines.
    {MissingPlugin, R"(Cannot deserialize plugin|IPluginCreator\w* not found)",
     "the engine uses a plugin that this process has not loaded"},
    {EngineMismatch, R"(incompatible device|expecting compute \S+ got|engine plan file is (not compatible|generated on)|Version tag does not match|Serialized Engine Version|incompatible serialization version|Platform specific tag mismatch|checkEngineVersionCompatible|Engine plan file .*(newer|older) version|engine was built (with|on|for) (a )?(different|newer|older))",
     "the engine was built by another release, or for another GPU or system"},
    {EngineMismatch, R"(magic ?Tag|Serialization assertion|Serialization Error|Size specified in header|deserialize with an empty|\(blob\) != nullptr|stdArchiveReader|Error Code \d+: Serialization)",
     "the file is not an engine of this release: it is from another, is cut short, or has a header of someone else's"},
    {EngineMismatch, R"(engine plan file across different models of devices)",
     "the engine was built on another model of GPU", {}, Hint},
    {MissingPlugin, R"(plugin\b.* not found in (the )?plugin registry|failed to load \w+ plugin)",
     "the parser needs one of NVIDIA's plugins for this op, and it is not registered"},
    {MissingPlugin, R"(Plugin not found, are|(could not|Cannot) find plugin|FallbackPluginImporter|Op type \S+ is not supported)",
     "the op is not built in, and no plugin of its name is loaded", {}, Root, "unsupported-op"},
    {MissingPlugin, R"(No importer registered for op: \w+\. Attempting)",
     "the op is not built in, so it needs a plugin", {}, Hint, "unsupported-op"},
    {MissingPlugin, R"(No importer registered for op)", "the op is not built in", {}, Root, "unsupported-op"},
    {MissingPlugin, R"(could not find any supported formats consistent|reportPluginError)",
     "a plugin does not take the types or formats that it is given", "see what its supportsFormatCombination accepts"},
    {MissingPlugin, R"(Could not (load|open) plugin library|Attribute \S+ not found in plugin|PLUGIN_V[23]\w* .*(fail|not supported)|Could not (create|add) (the )?plugin|Invalid plugin creator|pluginV\d\w*\.cpp)",
     "a plugin failed to load or to run", "check its attributes, and that it was compiled for this release and GPU"},

    // Memory, before the CUDA errors that it is one of.
    {OutOfMemory, R"(insuff?icient (device )?(memory|workspace)|Tactic Device request|(Try )?increas\w+ (the )?workspace|not have sufficient workspace|sufficient workspace memory|exceeds? (the )?(available|workspace|memory) |Need additional \d+ bytes|scratch.*budget)",
     "a kernel needs more memory than the builder may use", {}, Hint},
    {OutOfMemory, R"(out of memory|OutOfMemory|bad_alloc|OUT_OF_MEMORY|cudaMalloc\w* fail|MemoryError|ENOMEM|GPU memory \S+ bytes\S* could not be allocated|CUDA error 2 |Cuda Error in \w+: 2\b|allocator error|cudaErrorMemoryAllocation|_ALLOC_FAILED|(Failed|Unable) to allocate|Cannot allocate memory|NvMapMemAlloc\w* .*error 12|not enough (GPU )?memory)",
     "memory ran out"},
    {OutOfMemory, R"((^|\d )Killed\b|\bKilled$|oom-kill|exit code 137)",
     "the system killed the process, most likely for want of host memory", "add memory or swap, or lower the max shapes", Symptom},

    // The names in it may say anything.
    {BuilderInternal, R"(Could not find any implementation)",
     "the builder found no kernel for a layer or a fused group", {}, Symptom},

    // The machine.
    {Environment, R"(CUDA initialization failure|driver version is insufficient|no CUDA-capable device|cudaErrorNoDevice|InsufficientDriver|forward compatibility was attempted|unsupported display driver|no NVIDIA driver|Cuda failure: (unknown|initialization|system)|cuInit failed|CUDA[_ ]ERROR_(NO_DEVICE|SYSTEM_DRIVER|COMPAT)|createInfer(Builder|Runtime)\w*: Error Code 6|CUDA initialization error|CUDA failure (35|100|999)\b)",
     "CUDA could not start: no GPU is visible, or the driver is too old for this build"},
    {Environment, R"(Unsupported SM|Target GPU SM \S+ is not supported|no kernel image is available|SM ?\d+ is not supported|unsupported (GPU|compute capability)|unsupported toolchain|invalid device function|smVerHex|Unsupported CUDA (arch|version)|compute capability .*not supported)",
     "this build of TensorRT or CUDA does not support the GPU", "install a release that lists the GPU's compute capability"},
    {Environment, R"(Unable to (load|open) library|cannot open shared object|Could not (load|locate) (dynamic )?(library|\S+\.dll)|Failed to load (shared )?library|LoadLibrary failed|DLL load failed|undefined symbol|No module named|Could not find: \S+\.dll|version `?GLIBC\S* not found|error while loading shared|Please install TensorRT libraries|command not found|ImportError|ModuleNotFoundError|Tensorrt\w*Provider.* is not (in )?(available|enabled)|validateCaskKLib|\blib\S+\.so\S*.* not found)",
     "a library is missing, or is of another version",
     "put TensorRT's lib folder, and the CUDA and cuDNN that it was built for, on LD_LIBRARY_PATH (PATH on Windows)"},
    {Environment, R"(TensorRT was linked against \S+.* but loaded)",
     "the CUDA libraries are not those that TensorRT was built with", {}, Hint},
    {Environment, R"((tensorrt|trt)[\w.]*'( object)? has no attribute|incompatible function arguments|getFlag\(BuilderFlag::k(FP16|INT8|BF16)|only supports TensorRT INetworkDefinitions with an explicit batch|hasImplicitBatchDimension|kEXPLICIT_BATCH|strongly typed.*(flag|cannot set|not allowed)|(flag|precision).* (in|with|for) (a )?strongly typed|!network\.isStronglyTyped)",
     "the program uses an API that this release does not have", "update the program, or install the release that it was written for"},
    {Environment, R"(Saving engine to file failed|Cannot (open|write to) engine file|Permission denied|No space left|Read-only file system|failed to serialize cuda engine to file|Serialize engine failed because of file)",
     "a file could not be written", "check that the folder exists, is writable and has room"},
    {Environment, R"(supports only GPU device|factory function returned nullptr|CU(BLAS|DNN)_STATUS_(NOT_INITIALIZED|\w*MISMATCH)|Could not initialize cu(dnn|blas)|(cublas|cudnn)\w*(Wrapper|Create)\w*.*(fail|Error))",
     "TensorRT or a CUDA library could not start"},

    // Flags and profiles.
    {ProfileSyntax, R"(Unknown option|Invalid (precision|memory pool|tactic source|IOFormat|DataType)|unrecognized arguments)",
     "the command has a flag that this release does not know"},
    {ProfileSyntax, R"(Cannot find input tensor with name|Invalid inputs were provided to the optimization profile|Cannot find binding of given name|invalid tensor name|Invalid (Feed )?Input Name|binding name.* not found)",
     "the shapes name an input that the model does not have"},
    {ProfileSyntax, R"(Static model does not take explicit shapes)",
     "shapes were given for a model whose inputs are all static", "leave the shape flags out, or export with dynamic axes"},
    {ProfileSyntax, R"(Must specify (only )?--\w+Shapes|Found invalid number of 's|\bsto(i|l|ll)$|Invalid (dims|shape) (spec|format|string)|Could not parse.*shape|format of provider option.*profile|Model missing or format not recognized|invalid or missing shape spec|profile index cannot be|Profile shapes validation failed)",
     "the command line cannot be read"},
    {ProfileShapeInput, R"(missing (shape )?values for (shape|input)|number of elements in shape tensor|shape (tensor|input).* (no|without) values|Error in set shape values|Missing shape input|shape values? .*(missing|not (set|provided|specified))|set_?Shape_?(Values|input)|setInputShapeBinding|allInputShapesSpecified|Values required for input shape tensor|inferShapes.*address)",
     "an input is a shape tensor, so the profile must give its values"},
    {ProfileMissing, R"(no optimization profile has been defined|is missing (dimensions|in profile)|missing dimensions in profile|Dynamic input tensor \S+ is missing|no associated shape profiles|allInputDimensionsSpecified|Not all (shapes|input dimensions) are specified|requires? an optimization profile|need profile|User needs to provide all the dynamic shape inputs|input (binding )?(dimensions?|shapes?) (is |are |has |have )?not (been )?(set|specified))",
     "an input is dynamic, and no profile gives its range"},
    {ProfileMissing, R"(Automatically overriding shape to|No shapes provided; Will use shape|This will cause the tensor to have a static shape)",
     "a dynamic input was given no shapes, so each of its dynamic sizes is fixed at 1", {}, Hint},
    {ProfileConflict, R"(named dimensions that share the same name|Dimensions with name|dimensions with this name)",
     "input sizes that share a name were given different values; an input that is left out counts as 1"},
    {ProfileConflict, R"(does not match network definition|static dimensions that don't match|Dimension mismatch for tensor|profile has min=|dimensions but profile|k(MIN|OPT|MAX) dimensions in profile|engineDims\.(d\[|nbDims)|not equal to max model size|Static dimension mismatch|number of dimensions.*profile|profile.*(has|have) \d+ dimensions|dimensions? .* in profile \d+ (is|are|must|has))",
     "the profile contradicts a size that is static in the model"},
    {ProfileConflict, R"(does not satisfy any optimization profile|Valid range for profile|profile(Min|Max)Dims|satisfyProfile|(outside|not within) (of )?(the )?(range|bounds|profile).*profile|exceeds min ~ max range|Backend has maxBatchSize|profile (Min|Max)\w* dim|for any optimization profile|Set dimensions? .* (does|do) not satisfy)",
     "the engine was given a shape outside its profile", "build again with a profile that covers the shape"},
    {ProfileConflict, R"(IOptimizationProfile::|setDimensions::|profile->isValid|profile \d+ is (not valid|invalid)|k?MIN\S* ?<= ?k?OPT|Error in set dimensions to profile|optimization profile is invalid|value of this profile is not valid|min(imum)? dimension.*(greater|larger|exceed))",
     "the profile is not valid: it needs min <= opt <= max, and one rank"},

    // Limits that the builder may report as a profile's fault.
    {SizeLimit, R"(K exceeds the maximum|MAX_TOPK_K|\bkMAX_TOPK|\bk (<=|> 0 &&)|\b3840\b.*\bk\b|\bk\b.*\b3840\b)", "TopK's K is past TensorRT's limit"},
    {SizeLimit, R"(volume (of \S+ )?exceeds|exceeds? .*(2\^31|2147483647|INT32_MAX)|more than (2\^31|2147483647)|(Count|Size) of weights exceeds|must fit in int32|exceeds? (the )?(max\w* )?(volume|number of elements)|(volume|dimension|size)\S* .*overflow|element count limit|kernel volume|tensor.* too (large|big))",
     "a tensor has more elements than the release allows"},
    {SizeLimit, R"(MAX_DIMS|Failed to convert ONNX dimensions|rank of the input tensor exceeds|more than 8 dimensions|nbDims <= 8|nested structures that exceed)",
     "a tensor has more than 8 dimensions, or bodies are nested too deeply"},
    {IfBranchMismatch, R"(I?IfConditionalOutputLayer|IConditionalOutputLayer|then/else|If conditional subgraphs|conditional subgraphs to have different|If\w*_OutputLayer|IIfConditional|Failed to convert the input cond)",
     "the branches of an If give different shapes or types, which TensorRT cannot have", {}, Root, "branch-ranks-differ"},
    {LoopLimit, R"(IRecurrenceLayer|\[(Recurrence|TripLimit|LoopOutput|Iterator)\]|TripLimit::|I(LoopOutput|Iterator|TripLimit)Layer|scan output|trip.count|\bILoop\b|loop.carried|within a loop body|Loop API|setRecurrence|validateRecurrence)",
     "a Loop or Scan is not of the kind that TensorRT takes"},
    {ReshapeVolume, R"(reshape (would change|changes) volume|reshape wildcard|reshaping failed|Reshaping \[|reshape.* volume|volume mismatch|reshape dimension of -1|RESHAPE_ZERO_IS_PLACEHOLDER|cannot be reshaped|reshape of empty tensor|reshape dim\w* .*(more than one|multiple) .*-1)",
     "a Reshape would change the number of elements", {}, Root, "impossible-shape"},
    {ProfileConflict, R"(values for profile \d+ violate|Profile k\w+ values are not self-consistent|shape constraints? .*profile)",
     "the graph cannot run at one of the profile's three points"},

    // Shape tensors, and sizes that depend on data.
    {ShapeTensorOp, R"(cannot be used to compute a shape tensor|unsupported shape-tensor producing)",
     "a size is computed by an op that TensorRT cannot run on shapes", {}, Root, "op-in-shape-tensor"},
    {DataDependentShape, R"(data.dependent (shape|size|dim|output|extent)|\bDDS\b|output allocator.*(required|must|not)|dependent on data|(NonZero|NonMaxSuppression)\S* has no runners)",
     "a tensor's size depends on data, where this release cannot have that"},
    {ShapeTensorType, R"(shape tensor.*(must|type|dimension|extent|volume|cannot|64)|(must|not|valid|is a) .*shape tensor|shape input.* must|shape input .*(type|dimension)|build.time extent|reshape dimensions?\S* .*(must|unknown).*(length|build.time)|Shape ?Tensor.*(Int32|float))",
     "a tensor that holds a shape has a type, rank or length that TensorRT does not allow there"},


    // Quantization.
    {Quantization, R"(shiftIsAllZeros|symmetric quantization|\bzero[ -]?point|\bzeroPt)",
     "TensorRT takes only symmetric quantization, with a zero point of 0"},
    {Dla, R"(DLA ?Core|\bDLA (node|layer|compil|valid|does|only|subgraph|requires|supports|is not)|(on|by|for) DLA\b.*(fall|not)|not .*(on|by) DLA\b|isDLA|nvm(edia|Region)|\b(nv|cu)dla|\bdla\w*\.cpp|GPU ?fallback is not|Unsupported on DLA|on DLA.*Switching|\bDLA cores?\b|\bloadable)",
     "the DLA cannot take this network"},
    {Quantization, R"(Calibration failure|no scaling factors|IInt8\w*Calibrator|calibrator\.cpp|no calibrator|calibrat\w+ .*(fail|error)|DynamicRange|dynamic range.*(not|must|fail))",
     "int8 was asked for, and calibration did not give every tensor a scale",
     "give a working calibrator or cache, or a model with Q/DQ nodes"},
    {Quantization, R"(Missing scale and zero)", "a tensor has no scale, so its layer will not run in int8", {}, Hint},
    {NeedsConstant, R"(two inputs \(data and weights\)|(kernel|bias) weights (must|has count 0))",
     "a convolution's weights must be a constant", {}, Root, "input-not-constant"},
    {Quantization, R"(I(De)?QuantizeLayer|DequantizeLayer|qdqGraphOptimizer|\bQ/DQ\b|\bQDQ\b|Scale coefficients|cannot be quantized|Quantized constant|only activation types allowed|invalid weights type of Int8|quantizations\.|quantization\w*\.cpp|Quantization (axis|to)|quantization scale|scale tensor\. Rank|number of scales|block(ing)? (size|dimension)|only allows .* quantization|(QuantizeLinear|DequantizeLinear) operator|Int8 constant is only allowed|INT8 .*not (been )?configured|must have type FP8|Requested quantiza|IQuantize|\b(De)?QuantizeLinear\w*: .*(scale|axis)|per.(channel|tensor) (quant|scal)|explicit.(quantization|precision)|QuantDequantLinearHelper|\b(Q|DQ) (node|layer))",
     "the model's quantization is not in a form that TensorRT takes"},

    // What the parser refuses of an op.
    {DynamicDimension, R"(from a dynamic shape|dynamically shaped|on dynamic shapes|dynamic ReverseSequence|Dynamic shape for|!isDynamic|channels? .*(cannot|can't|must not) be dynamic|(channel|dimension)\S* .*must be (a )?(build.time constant|static|known)|dynamic (channel|input channel)|wildcard.*channel|(must|should) (have|be) (a )?(static|known|constant) (shape|dimension|length)|dynamic (dimensions?|shapes?) (is |are )?not (supported|allowed)|not support dynamic (shape|dim)|dimension\S* .*must be (known at|a) build.time)",
     "the op needs a dimension that is static, and this one is dynamic"},
    {UnsupportedType, R"(For range operator with dynamic inputs)",
     "this release has Range only for integers, unless its inputs are constants", {}, Root, "input-not-constant"},
    {NeedsConstant, R"((be|must|as) (an? )?initiali[sz]ers?|is_weights\(\)|allValuesKnown|support dynamic (axes|depth)|(should|must) be (a )?(build.time )?constant|only when it's trivial|must be weights|required to be (an? )?(initializer|constant)|must be an? (IConstantLayer|build.time constant))",
     "an input of the op must be an initializer, and is computed; the parser folds nothing", {}, Root, "input-not-constant"},
    {TypeMismatch, R"(must have (the )?same (input |data )?types?|(be of|have) (the )?same (data ?)?type|(in)?compatible (input )?types|element type \S+ differs|Mismatched type|type mismatch|output type must also be|datatype must match|types .* must be identical|either all FLOAT|different (data )?types|types? (do|does) not match|Type Error: Type|bound to different types|identical types?|must be of (the )?same type|types? .*must (match|be (the )?same|be equal)|(input|output) types? .*mismatch|mismatch\w* .*data ?types?|Unexpected input data type)",
     "operands that must have one type have two"},
    {UnsupportedType, R"(Unsupported (ONNX )?(data ?type|cast|input type|type)|(invalid|unsupported) (input|weights|data) type|ONNX date type|legalUINT8|UINT8 types|requires bool I/O|(not|n't|only|cannot) (\w+ )?(support|allow|accept|take)\S* .*\b(U?INT(8|16|32|64)|BOOL\w*|DOUBLE|HALF|B?FLOAT\d*|BF16|floating-point)\b|Only (fp|float)\S* .*supported|\b(U?Int(8|32|64)|Bool|Double)\b.* not (supported|allowed)|has type \w+ but must|must have type|must be (of type|either) |given operator|fmod attribute|UNSUPPORTED_NODE_DATATYPE|Bad datatype|type must be|requires? (inputs? of type|bool)|not of type|cannot have type|only activation types|cannot be (used with|of) .*types?|precision has been set .* not configured)",
     "the op does not take this element type"},
    {UnsupportedOp, R"(UNSUPPORTED_NODE: false\b|\[8\] false\b|has no runners that implement|not supported by a dedicated kernel)",
     "this release does not implement the op", {}, Root, "unsupported-op"},
    {InvalidGraph, R"(topologically|was not registered|duplicate (tensor|layer) name|Repeated (tensor|layer) name|has input size \d+ not in range|Could not find output tensor|is both (an )?input and output|not (an? )?output of any previous|Graph contains a cycle|single static assignment|Unrecognized attribute|No Op registered for|ValidationError|is an invalid model|requires? (exactly|at least|between) \S+ inputs?|Failed to find (input|output)|Output tensor \S+ .*(never|not) (produced|computed)|can be a duplicate of|Inputs vector is empty|tensors(\(\))?\.count\(|name is not unique|(must have exactly|expects) \w+ input|unexpected number of inputs|is already registered|INVALID_GRAPH: (This|Load))",
     "the graph breaks ONNX's own rules"},
    {ShapeMismatch, R"(must be conformable|not compatible for elementwise|(in)?compatible (shapes|dimensions)|dimensions must (be equal|match)|but must match|must have (the )?same (shape|rank|dimensions|number of dimensions)|Cannot broadcast|failed to broadcast|could not (be )?broadcast|misali?gi?ns?|does not align|Condition '\S+' violated|out of bounds access|must divide|must be less than (data|length)|weights has count|count of \d+ weights|dimensions? .*(cannot be negative|mismatch)|shape mismatch|at least \d+ dimensions are required|should (be|remain) the same|CHECK_(EQUAL|BROADCAST|SLICE)|not compatible for|must align with|must be (the )?same (of|as|length)|dimensions? .*(do|does)(n.t| not) match|doesn.t match up|squeeze index|kernel weights.*(count|match)|smaller than K|(size|length|extent)\S* .*(is|be) negative|out of (range|bounds)|incompatible dimensions|shapes? .*not (equal|match))",
     "the shapes that reach the op do not fit each other", {}, Root, "impossible-shape"},
    {UnsupportedAttribute, R"(Axis must be in the range|convertAxis|axis .*in (the )?(range )?\[-r)",
     "an axis is past the rank that TensorRT sees, which an input without a shape, or an If, may have changed"},
    {UnsupportedAttribute, R"(Attribute not found|Attribute \w+ is missing)", "the node lacks an attribute that this release reads; its opset may be too new"},
    {UnsupportedAttribute, R"(UNSUPPORTED_NODE_ATTR|TensorRT (only supports?|does ?n.t support|does not support)|parser does not currently support|Einsum equation|Antialias|Unsupported (pad mode|reduction|coordinate)|Invalid (Resize mode|value provided)|Only L1 and L2|keep_aspect_ratio|should not be specified|more output tensors than|is unsupported|(Attribute|Setting) .* not supported|addGridSample|nbDims == \d|NCHW format|must (have|be) (at least )?\dD|(be|have) at least \dD?|is not (currently )?supported|not permitted)",
     "this release has the op, but not with these attributes or this rank"},

    // Results.
    {Fp16Accuracy, R"(layernorm .*FP16|FP16 .*overflow|subnormal FP16|(smallest positive|finite) FP16|FP16 infinity|weights are affected|overflow.*(fp16|half)|(fp16|half)\b.*\b(nan|inf|accuracy)\b|\b(nan|inf)\b.*\b(fp16|half)\b)",
     "values may overflow or vanish in fp16", {}, Hint},
    {Fp16Accuracy, R"(NaNs? (Detected|encountered|in)|Inf Detected|(=|: |\[ ?)nan\b)", "the outputs hold NaN or infinity, most often from an overflow in fp16", {}, Symptom},
    {WrongResult, R"(Difference exceeds tolerance|Mismatched (outputs|elements)|Accuracy (check|test) failed|Not equal to tolerance|are not close|outputs? (do not match|mismatch|differ))",
     "the engine's outputs differ from the reference's", {}, Symptom},

    // The builder's own faults, and the widest families.
    {BuilderInternal, R"(Skipping tactic)", "a kernel failed while the builder tried it", {}, Hint},
    {EngineMismatch, R"(deserializeCudaEngine)", "the engine could not be loaded", {}, Symptom},
    {InvalidGraph, R"(Network must have at least one output)",
     "the network has no output, most often because parsing failed and the program went on",
     "test what the parser returns, and print its errors", Symptom},
    {BadFile, R"(Failed to import initial|Failed to parse ONNX model from file|Does the model file exist)",
     "the model or its weights could not be read", {}, Symptom},
    {Other, R"(TensorRT input: .* has no shape specified)",
     "ONNX Runtime cut the graph at a tensor whose shape the file does not give",
     "run onnxruntime.tools.symbolic_shape_infer on the model"},
    {Other, R"((enqueue|execute)\w*(::|:| ).*(Cuda|CuTensor|Cask|Myelin|Cudnn)|illegal memory access|invalid resource handle|misaligned address)",
     "a kernel failed while the engine ran", "check each buffer's size and address, and that one CUDA context is used throughout", Symptom},
    {ShapeMismatch, R"(Shape Error|Error during shape inference|ShapeInferenceError|shapeMachine\.cpp)", "the builder could not work out a shape", {}, Symptom},
    {UnsupportedAttribute, R"(((UNSUPPORTED_NODE\w*|INVALID_NODE|INVALID_VALUE):|\[(4|6|8|9|10|13)\]) (Assertion failed|.* && ")|Assertion failed: .* && ")",
     "the parser refuses the op in this form", {}, Symptom},
    {BuilderInternal, R"(Internal Error \(? ?Assertion|Error Code ([12]|9|10): (Myelin|Internal|Cask|Misc)|Assertion [^:].* failed|Assertion `|Assertion Error in|Myelin\w* ?(Check|Error|Exception|graph)|No supported formats|NVRTC|\w\(\d+\): error: |CHECK\(.*\) failed|nvinfer1::InternalError|Unexpected exception|Cask \w+ (execution|Runner))",
     "the builder broke one of its own assumptions, which is a fault in TensorRT"},
    {Environment, R"(Cuda (Runtime|Driver|failure|Error)|Error Code 1: Cu(dnn|blas))", "a CUDA call failed", {}, Symptom},
    {Environment, R"(Builder creation failed|Failed to create (the )?(builder|runtime))", "TensorRT could not start", {}, Symptom},
    {BuilderInternal, R"(Segmentation fault|SIGSEGV|SIGABRT|Aborted \(core|core dumped|double free|Access violation|stack smashing|free\(\): invalid|Bus error|exit code -?(11|139|1073741819)|Floating point exception)",
     "the process crashed", {}, Symptom},

    {EngineMismatch, R"(Deserialize (engine|backend context) .*failed|Engine deserialization failed|Could not deserialize engine|unable to create TensorRT engine)",
     "the engine could not be loaded, and the log does not say why", {}, Echo},
    {Other, R"(Invalid Node -|Exception occurred in -|While parsing node|(Begin|End) node ---|In function \w+:|In node -?\d+|op_type: "|Failed to parse onnx|Parsing model failed|Could not parse ONNX|Engine could not be created|Building engine failed|(failed|Unable) to (create|build) (the )?(cuda |trt |TensorRT )?(engine|network)|set up failed|Invalid Engine|Network validation failed|failed validation|Output shape can not be computed|build failed|terminate called|Config setup failed|Failure while parsing|Failed to create (\w+ )?(engine|network|NvDs)|failed to build network|build engine file failed|NVDSINFER_\w+|with Call id: \d+ failed|Engine (creation|build\w*) failed|Failed to initialize TensorRT|Failed to get cuda engine|Traceback \(most recent)",
     "the run failed, and the log does not say why", {}, Echo},
};
// clang-format on

}  // namespace

std::span<const Pattern> patterns() { return kPatterns; }

}  // namespace trtmend::logs
