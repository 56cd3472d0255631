#include "cli/sound_files.hpp"

#include <algorithm>
#include <array>

#include "audio/file/recognise_format.hpp"
#include "base/ascii.hpp"
#include "troupe/error.hpp"

namespace troupe::cli {
namespace {

constexpr std::string_view sound_extensions =
    " .3g2 .3ga .3gp .aac .ac3 .aif .aifc .aiff .alaw .amr .ape .asf .au .avi .awb .bwf .caf .dff"
    " .ds2 .dsf .dss .dts .dv .eac3 .f4a .f4v .flac .flv .g722 .g729 .gsm .m2ts .m4a .m4b .m4p .m4r"
    " .m4v .mka .mkv .mlp .mov .mp2 .mp3 .mp4 .mpa .mpc .mpeg .mpg .mpga .mts .mxf .nut .oga .ogg"
    " .ogv .oma .opus .pcm .qcp .ra .raw .rf64 .rm .shn .sln .snd .sox .sph .spx .tak .ts .tta"
    " .ulaw .vob .voc .vox .w64 .wav .wave .weba .webm .wma .wmv .wtv .wv ";

// These are never opened. That saves time, and some would pass for sound: an unfinished download,
// or a picture in the container that MP4 uses.
constexpr std::string_view other_extensions =
    " .txt .json .jsonl .srt .vtt .ass .ssa .sub .lrc .md .rst .log .csv .tsv .xml .rss .html .htm"
    " .yaml .yml .toml .ini .nfo .cue .m3u .m3u8 .pls .pdf .doc .docx .odt .rtf .epub .xls .xlsx"
    " .ppt .pptx .jpg .jpeg .png .gif .webp .bmp .tif .tiff .heic .heif .avif .cr3 .svg .ico .zip"
    " .gz .tar .7z .rar .db .md5 .sha256 .py .sh .url .part .crdownload .tmp ";

// Files that start so are taken even if FFmpeg cannot tell their format, as when they are damaged.
constexpr std::array<std::string_view, 5> sound_marks{"ID3\2", "ID3\3", "ID3\4", "fLaC", "OggS"};

bool is_listed(const std::string& extension, std::string_view list) {
  const std::string word = base::lower_case(extension);
  return word.find(' ') == std::string::npos && list.find(' ' + word + ' ') != std::string::npos;
}

bool is_recognised(audio::ByteInput& input) try {
  audio::silence_ffmpeg();
  audio::recognise_format(input);
  return true;
} catch (const Error&) {
  return false;
}

bool may_hold_sound(const std::filesystem::path& path) try {
  audio::ByteInput input(path);
  return std::ranges::count(sound_marks, input.peek(4)) > 0 || is_recognised(input);
} catch (const Error&) {
  return true;
}

}  // namespace

bool may_be_recording(const std::filesystem::directory_entry& entry) {
  std::error_code ignored;
  // A named pipe would be waited on for ever.
  if (entry.is_other(ignored) || entry.is_directory(ignored)) return false;
  const std::string extension = entry.path().extension();
  if (is_listed(extension, other_extensions)) return false;
  return is_listed(extension, sound_extensions) || may_hold_sound(entry);
}

}  // namespace troupe::cli
