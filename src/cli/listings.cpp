#include "api/listings.h"

#include "cli/command.h"

namespace trtmend::cli {

void add_targets(const AddCommand& add) {
  Command& command = add("targets", "List the releases and platforms that --target takes", "trtmend targets");
  command.run = [&command] {
    command.print(api::TargetList{}, api::to_text, api::to_json);
    return kClear;
  };
}

void add_rules(const AddCommand& add) {
  Command& command = add("rules", "List the rules, or describe one", "trtmend rules unsupported-op");
  const auto id = std::make_shared<std::string>();
  command.option("id", *id, "A rule to describe");
  command.run = [&command, id] {
    command.print(api::list_rules(*id), api::to_text, api::to_json);
    return kClear;
  };
}

}  // namespace trtmend::cli
