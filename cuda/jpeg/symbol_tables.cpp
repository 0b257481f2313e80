#include "cuda/jpeg/symbol_tables.h"

namespace cudaj2k::jpeg {
namespace {

constexpr uint32_t kLongestCode = 16;

/// T.81, F.1.2.1 and F.1.2.2
Symbol symbol_for(uint32_t code_bits, uint32_t value, bool is_dc) {
  constexpr uint32_t kSixteenZeros = 0xF0;
  expect(!is_dc || value < 16, "a DC Huffman table has a difference of more than 15 bits");
  const bool ends_block = !is_dc && value % 16 == 0 && value != kSixteenZeros;
  return Symbol::of(code_bits, value % 16, ends_block ? Symbol::kEndOfBlock : value / 16 + 1);
}

/// Annex C: codes count up, the shortest first. Here each is at the top of 16 bits.
std::vector<Symbol> build(const HuffmanTable& table, bool is_dc) {
  std::vector<Symbol> symbols(1 << Symbol::kFirstBits, Symbol::invalid());
  uint32_t code = 0;
  auto value = table.values.begin();
  for (uint32_t length = 1; length <= kLongestCode; ++length) {
    const uint32_t span = 1 << (kLongestCode - length);
    for (int i = 0; i < table.counts[length - 1]; ++i, code += span) {
      expect(code + span <= 1 << kLongestCode, "a Huffman table has more codes than its lengths allow");
      const Symbol symbol = symbol_for(length, *value++, is_dc);
      const uint32_t first = code / Symbol::kPage;
      if (length <= Symbol::kFirstBits) {
        std::fill_n(&symbols[first], span / Symbol::kPage, symbol);
        continue;
      }
      if (symbols[first].bits() != 0) {
        symbols[first] = Symbol::link_to(symbols.size());
        symbols.resize(symbols.size() + Symbol::kPage, Symbol::invalid());
      }
      std::fill_n(&symbols[symbols[first].page_start() + code % Symbol::kPage], span, symbol);
    }
  }
  return symbols;
}

/// For an entry among the first of an AC table: takes in each further code that lies whole in its index.
Symbol with_its_run(std::span<const Symbol> symbols, uint32_t index) {
  const Symbol first = symbols[index];
  uint32_t bits = first.bits();
  uint32_t advance = first.advance();
  while (bits != 0 && bits < Symbol::kFirstBits && advance < kBlockSamples) {
    const Symbol next = symbols[(index << bits) % (1 << Symbol::kFirstBits)];
    const bool is_whole = next.bits() != 0 && bits + next.code_shift() % 32 <= Symbol::kFirstBits;
    if (!is_whole || (next.advance() != Symbol::kEndOfBlock && advance + next.advance() >= kBlockSamples))
      break;
    bits += next.bits();
    advance += next.advance();
  }
  return bits != 0 ? first.with_run(bits, advance) : first;
}

}  // namespace

uint32_t SymbolTables::find(const HuffmanTable& table, bool is_dc) {
  key_.assign(1, is_dc ? 'D' : 'A');
  for (const Bytes bytes : {table.counts, table.values})
    key_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const auto known = starts_.find(key_); known != starts_.end()) return known->second;
  std::vector<Symbol> built = build(table, is_dc);
  for (uint32_t i = 0; i < 1 << Symbol::kFirstBits && !is_dc; ++i) built[i] = with_its_run(built, i);
  const auto start = static_cast<uint32_t>(symbols_.size());
  symbols_.append_range(built);
  return starts_[key_] = start;
}

void SymbolTables::trim() {
  constexpr size_t kMostKept = 16;
  if (starts_.size() <= kMostKept) return;
  starts_.clear();
  symbols_.clear();
}

}  // namespace cudaj2k::jpeg
