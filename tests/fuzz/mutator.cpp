// Most changes of bytes only break the syntax, so most mutations here replace a whole number or word.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  static constexpr std::array kNumbers = {"0",
                                          "-1",
                                          "1",
                                          "2",
                                          "3",
                                          "7",
                                          "31",
                                          "33",
                                          "65536",
                                          "2147483647",
                                          "2147483648",
                                          "-2147483648",
                                          "9223372036854775807",
                                          "-9223372036854775808",
                                          "1e308",
                                          "1e-300",
                                          "1, 1",
                                          ""};
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string text(data, data + size);
  const bool number = random() % 4 != 0;
  const char* const letters = number ? "0123456789" : "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  const auto token = [&] {
    const size_t inside = text.find_first_of(letters, random() % size);
    if (inside == std::string::npos) return std::pair(size, size_t{0});
    const size_t first = text.find_last_not_of(letters, inside) + 1;
    return std::pair(first, std::min(text.find_first_not_of(letters, inside), size) - first);
  };
  const auto [first, length] = token();
  const auto [other, other_length] = token();
  text.replace(first, length, number ? kNumbers.at(random() % kNumbers.size()) : text.substr(other, other_length));
  text.resize(std::min(text.size(), most));
  std::ranges::copy(text, data);
  return text.size();
}
