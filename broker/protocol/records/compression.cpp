#include "broker/protocol/records/compression.hpp"

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "broker/protocol/primitives.hpp"
#include "sim/kernel/assert.hpp"

namespace ksim {
namespace {

using namespace std::string_view_literals;

constexpr std::array codec_names{"none"sv, "gzip"sv, "snappy"sv, "lz4"sv, "zstd"sv};

// What one call of a streaming decoder did.
struct Progress {
  size_t consumed = 0;
  size_t produced = 0;
  bool frame_ended = false;
  bool failed = false;
};

// Runs step(input, output) until the input ends with the end of a frame. Sizes that the input claims are
// never trusted: the output grows only as it is produced.
BatchError drain(std::string_view packed, std::string& plain, size_t limit, auto step) {
  constexpr size_t first_size = 4096;
  size_t filled = 0;
  for (;;) {
    if (filled == plain.size()) plain.resize(std::min(std::max(first_size, 2 * filled), limit + 1));
    const Progress progress = step(packed, std::span(plain).subspan(filled));
    if (progress.failed) return BatchError::bad_compression;
    packed.remove_prefix(progress.consumed);
    filled += progress.produced;
    if (filled > limit) return BatchError::too_large;
    if (progress.frame_ended && packed.empty()) break;
    if (progress.consumed == 0 && progress.produced == 0) return BatchError::bad_compression;
  }
  plain.resize(filled);
  return BatchError::none;
}

constexpr int gzip_window_bits = 15 + 16;  // Adding 16 selects the gzip wrapper.

void point(z_stream& stream, std::string_view input, std::span<char> output) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
}

std::string pack_gzip(std::string_view plain) {
  constexpr int memory_level = 8;
  z_stream stream{};
  const int opened = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, memory_level,
                                  Z_DEFAULT_STRATEGY);
  KSIM_ASSERT(opened == Z_OK);
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
  gz_header header{};
  header.os = 255;  // "Unknown", as Java writes it. The default differs between platforms.
  deflateSetHeader(&stream, &header);
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  point(stream, plain, packed);
  const int status = deflate(&stream, Z_FINISH);
  KSIM_ASSERT(status == Z_STREAM_END);
  packed.resize(stream.total_out);
  return packed;
}

BatchError unpack_gzip(std::string_view packed, std::string& plain, size_t limit) {
  z_stream stream{};
  const int opened = inflateInit2(&stream, gzip_window_bits);
  KSIM_ASSERT(opened == Z_OK);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  return drain(packed, plain, limit, [&](std::string_view input, std::span<char> output) {
    point(stream, input, output);
    const int status = inflate(&stream, Z_NO_FLUSH);
    const Progress progress{input.size() - stream.avail_in, output.size() - stream.avail_out,
                            status == Z_STREAM_END, status != Z_STREAM_END && status != Z_OK};
    if (progress.frame_ended) inflateReset(&stream);
    return progress;
  });
}

// snappy-java's stream: a magic number, two versions, then blocks that each follow their length.
constexpr auto xerial_header = "\x82SNAPPY\0\0\0\0\1\0\0\0\1"sv;
constexpr auto xerial_magic = xerial_header.substr(0, 8);
constexpr size_t xerial_block_size = size_t{32} * 1024;

std::string pack_snappy(std::string_view plain) {
  std::string packed(xerial_header);
  std::string block;
  for (size_t at = 0; at < plain.size(); at += xerial_block_size) {
    snappy::Compress(&plain[at], std::min(xerial_block_size, plain.size() - at), &block);
    std::array<char, sizeof(uint32_t)> length{};
    store_big_endian(length.data(), static_cast<uint32_t>(block.size()));
    packed.append(length.data(), length.size()).append(block);
  }
  return packed;
}

BatchError append_snappy_block(std::string_view block, std::string& plain, size_t limit) {
  size_t size = 0;
  if (!snappy::IsValidCompressedBuffer(block.data(), block.size()) ||
      !snappy::GetUncompressedLength(block.data(), block.size(), &size)) {
    return BatchError::bad_compression;
  }
  const size_t filled = plain.size();
  if (size > limit - filled) return BatchError::too_large;
  plain.resize(filled + size);
  const bool ok = snappy::RawUncompress(block.data(), block.size(), plain.data() + filled);
  return ok ? BatchError::none : BatchError::bad_compression;
}

BatchError unpack_snappy(std::string_view packed, std::string& plain, size_t limit) {
  // Some clients, such as librdkafka, send one bare block.
  if (!packed.starts_with(xerial_magic)) return append_snappy_block(packed, plain, limit);
  while (!packed.empty()) {
    if (packed.starts_with(xerial_magic) && packed.size() >= xerial_header.size()) {
      packed.remove_prefix(xerial_header.size());
      continue;
    }
    if (packed.size() < sizeof(uint32_t)) return BatchError::bad_compression;
    const size_t size = load_big_endian<uint32_t>(packed.data());
    packed.remove_prefix(sizeof(uint32_t));
    if (size > packed.size()) return BatchError::bad_compression;
    const BatchError error = append_snappy_block(packed.substr(0, size), plain, limit);
    if (error != BatchError::none) return error;
    packed.remove_prefix(size);
  }
  return BatchError::none;
}

std::string pack_lz4(std::string_view plain) {
  LZ4F_preferences_t preferences{};
  preferences.frameInfo.blockSizeID = LZ4F_max64KB;
  preferences.frameInfo.blockMode = LZ4F_blockIndependent;  // Kafka reads no other kind.
  std::string packed(LZ4F_compressFrameBound(plain.size(), &preferences), '\0');
  const size_t size =
      LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), &preferences);
  KSIM_ASSERT(LZ4F_isError(size) == 0);
  packed.resize(size);
  return packed;
}

BatchError unpack_lz4(std::string_view packed, std::string& plain, size_t limit) {
  LZ4F_dctx* context = nullptr;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  KSIM_ASSERT(context != nullptr);
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> closer(
      context, LZ4F_freeDecompressionContext);
  return drain(packed, plain, limit, [&](std::string_view input, std::span<char> output) {
    size_t consumed = input.size();
    size_t produced = output.size();
    const size_t status =
        LZ4F_decompress(context, output.data(), &produced, input.data(), &consumed, nullptr);
    return Progress{consumed, produced, status == 0, LZ4F_isError(status) != 0};
  });
}

std::string pack_zstd(std::string_view plain) {
  constexpr int level = 3;
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), level);
  KSIM_ASSERT(ZSTD_isError(size) == 0);
  packed.resize(size);
  return packed;
}

BatchError unpack_zstd(std::string_view packed, std::string& plain, size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  KSIM_ASSERT(context != nullptr);
  return drain(packed, plain, limit, [&](std::string_view input, std::span<char> output) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(context.get(), &to, &from);
    return Progress{from.pos, to.pos, status == 0, ZSTD_isError(status) != 0};
  });
}

}  // namespace

std::string_view compression_name(Compression codec) {
  const auto index = static_cast<size_t>(codec);
  return index < codec_names.size() ? codec_names[index] : "unknown";
}

std::optional<Compression> compression_by_name(std::string_view name) {
  for (size_t i = 0; i < codec_names.size(); ++i) {
    if (codec_names[i] == name) return static_cast<Compression>(i);
  }
  return std::nullopt;
}

std::string compress(Compression codec, std::string_view plain) {
  switch (codec) {
    case Compression::none: break;
    case Compression::gzip: return pack_gzip(plain);
    case Compression::snappy: return pack_snappy(plain);
    case Compression::lz4: return pack_lz4(plain);
    case Compression::zstd: return pack_zstd(plain);
  }
  return std::string(plain);
}

BatchError decompress(Compression codec, std::string_view packed, std::string& plain, size_t limit) {
  plain.clear();
  limit = std::min(limit, max_decompressed_size);
  switch (codec) {
    case Compression::none:
      if (packed.size() > limit) return BatchError::too_large;
      plain = packed;
      return BatchError::none;
    case Compression::gzip: return unpack_gzip(packed, plain, limit);
    case Compression::snappy: return unpack_snappy(packed, plain, limit);
    case Compression::lz4: return unpack_lz4(packed, plain, limit);
    case Compression::zstd: return unpack_zstd(packed, plain, limit);
  }
  return BatchError::unknown_compression;
}

}  // namespace ksim
