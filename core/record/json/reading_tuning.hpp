#pragma once

#include <cstddef>
#include <cstdint>

// The sizes and limits for reading records and tables.
namespace gpulife {

// A report on a few records shows their samples, so the first batch of files is kept whole.
inline constexpr std::size_t files_in_first_batch = 16;
// Enough to keep all threads busy between two batches.
inline constexpr std::size_t files_in_later_batch = 128;
// A larger file may be a launcher's output, which is read in blocks of this size.
inline constexpr std::size_t input_block_bytes = std::size_t{1} << 20U;
// A file may hold many records, and those of a batch are all in memory at once.
inline constexpr std::size_t most_batch_bytes = 8 * input_block_bytes;
// A thread may be done with more records than it reads. It keeps the memory of only a few dozen.
inline constexpr std::size_t most_spare_entries = 10'000;

// Far deeper than any record nests.
inline constexpr int deepest_nesting = 64;
// The memory that the lists of one text may take. Only samples with next to nothing in them reach
// this; a real sample takes a few times the size of its text.
inline constexpr std::int64_t room_for_any_text = 8'000'000;
inline constexpr std::int64_t room_for_each_byte = 32;

// Launchers cut a long line into pieces of 1,024 bytes or more, so a shorter piece was not cut.
inline constexpr std::size_t shortest_cut_piece = 512;

// Any text may be offered as a table, so the search for its headings is bounded.
inline constexpr std::size_t lines_searched_for_headings = 500;
inline constexpr std::size_t longest_heading_line = 4000;
// A longer row comes from a quote that was never closed.
inline constexpr std::size_t longest_table_row = 20'000;

// What an error quotes of the input, so that it still fits a line or two.
inline constexpr std::size_t quoted_before_error = 24;
inline constexpr std::size_t quoted_after_error = 8;
inline constexpr std::size_t longest_quoted_value = 40;
inline constexpr std::size_t most_machines_offered = 20;

}  // namespace gpulife
