#include "config/machine.hpp"

#include <sched.h>

#include <boost/test/unit_test.hpp>
#include <thread>

#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::config {
namespace {

CgroupLimits limits_from(std::initializer_list<std::pair<const char*, const char*>> files) {
  const test::ScratchFolder root;
  for (const auto& [name, content] : files) test::write_whole_file(root / name, content);
  return read_cgroup_limits(root / "membership", root.path());
}

BOOST_AUTO_TEST_CASE(the_tightest_limit_above_the_process_counts) {
  const auto limits = limits_from({{"membership", "0::/a/b\n"},
                                   {"a/cpu.max", "150000 100000\n"},
                                   {"a/memory.max", "2000\n"},
                                   {"a/b/cpu.max", "max 100000\n"},
                                   {"a/b/memory.max", "1000\n"},
                                   {"c/memory.max", "1\n"}});
  BOOST_TEST(limits.cores.value_or(0) == 1.5);
  BOOST_TEST(limits.memory_bytes.value_or(0) == 1000);
}

BOOST_AUTO_TEST_CASE(version_1_in_a_container_is_read_at_the_mount) {
  const auto limits = limits_from({{"membership", "4:cpu,cpuacct:/docker/x\n3:memory:/docker/x\n"},
                                   {"cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
                                   {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                                   {"memory/memory.limit_in_bytes", "4096\n"}});
  BOOST_TEST(!limits.cores);
  BOOST_TEST(limits.memory_bytes.value_or(0) == 4096);
}

BOOST_AUTO_TEST_CASE(a_card_is_told_from_other_devices_on_the_bus) {
  const test::ScratchFolder bus;
  const auto has_card_after_adding = [&](const std::string& slot, const char* vendor,
                                         const char* kind) {
    test::write_whole_file(bus / (slot + "/vendor"), vendor);
    test::write_whole_file(bus / (slot + "/class"), kind);
    return has_nvidia_card(bus.path());
  };
  BOOST_TEST(!has_nvidia_card(bus / "missing"));
  BOOST_TEST(!has_card_after_adding("0", "0x8086\n", "0x030000\n"));
  BOOST_TEST(!has_card_after_adding("1", "0x10de\n", "0x040300\n"));
  BOOST_TEST(has_card_after_adding("2", "0x10de\n", "0x030200\n"));
}

BOOST_AUTO_TEST_CASE(cores_follow_the_affinity) {
  int cores = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) cores = usable_cores();
  }).join();
  BOOST_TEST(cores == 1);
}

}  // namespace
}  // namespace troupe::config
