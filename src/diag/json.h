#pragma once

#include <nlohmann/json_fwd.hpp>

#include "diag/finding.h"

namespace trtmend::diag {

using Json = nlohmann::ordered_json;

Json json_of(const ir::Origin& origin);
void to_json(Json& json, const Place& place);
void to_json(Json& json, const Finding& finding);

/// Names in a model need not be UTF-8; such bytes become U+FFFD.
std::string dump(const Json& json);

}  // namespace trtmend::diag
