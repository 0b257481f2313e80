#include <iostream>

#include "tests/support/decode.h"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&argc, argv);
  try {
    std::cout << "Testing on " << cudaj2k::test::device()->name() << '\n';
  } catch (const cudaj2k::Error& error) {
    std::cout << "Skipped: " << error.what() << '\n';
    return kSkipped;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return RUN_ALL_TESTS();
}
