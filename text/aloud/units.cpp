#include "text/aloud/units.hpp"

#include <algorithm>
#include <map>

#include "base/ascii.hpp"

namespace troupe::text {
namespace {

using UnitNames = std::map<std::string_view, std::string_view>;

/// Each unit of `list` is a name and then its symbols, with spaces between and a comma after.
UnitNames by_symbol(std::string_view list) {
  UnitNames names;
  while (!list.empty()) {
    std::string_view unit = base::trimmed(base::take_until(list, ','));
    const std::string_view name = base::take_until(unit, ' ');
    while (!unit.empty()) names[base::take_until(unit, ' ')] = name;
  }
  return names;
}

/// ICU's name for it.
std::optional<std::string> unit_of(std::string_view symbol, const Region& region) {
  static const UnitNames international = by_symbol(
      "kilometer km, meter m, centimeter cm, millimeter mm, micrometer µm μm, nanometer nm,"
      "square-kilometer km², square-meter m², square-centimeter cm², cubic-meter m³,"
      "cubic-centimeter cm³, kilogram kg, gram g, milligram mg, microgram µg μg, liter l L,"
      "deciliter dl dL, centiliter cl, milliliter ml mL, hour h, minute min, second s,"
      "millisecond ms, microsecond µs μs, nanosecond ns, celsius °C, fahrenheit °F, degree °,"
      "percent %, watt W, kilowatt kW, megawatt MW, gigawatt GW, milliwatt mW, kilowatt-hour kWh,"
      "volt V, milliampere mA, ohm Ω, hertz Hz, kilohertz kHz, megahertz MHz, gigahertz GHz,"
      "kilojoule kJ, kilocalorie kcal, hectopascal hPa, kilopascal kPa, megapascal MPa,"
      "millibar mbar, kilobyte kB KB, megabyte MB, gigabyte GB, terabyte TB, petabyte PB,"
      "kilobit kbit, megabit Mbit, gigabit Gbit");
  static const UnitNames english = by_symbol(
      "inch in, foot ft, yard yd yds, mile mi, square-foot sqft ft², square-mile sqmi mi²,"
      "square-meter sqm, square-kilometer sqkm, square-inch sqin, cubic-foot cuft ft³, hectare ha,"
      "pound lb lbs, ounce oz, fluid-ounce floz, gallon gal, quart qt, teaspoon tsp,"
      "tablespoon tbsp Tbsp, kilogram kgs Kg, kilometer kms Km, microgram mcg, calorie cal,"
      "mile-per-hour mph MPH, kilometer-per-hour kph kmh, mile-per-gallon mpg, horsepower hp,"
      "hour hr hrs, minute mins, second sec secs, millisecond msec, microsecond usec, year yr yrs,"
      "month mo, week wk wks, day day, square-second s², kilohertz KHz khz, megahertz Mhz,"
      "gigahertz Ghz, kilowatt-hour kwh KWh, kilobyte kb Kb, megabyte Mb mb, gigabyte Gb gb,"
      "kilobit-per-second kbps Kbps Kb/s kb/s, megabit-per-second Mbps Mb/s,"
      "gigabit-per-second Gbps Gb/s, pixel px, dot-per-inch dpi, pixel-per-inch ppi");
  if (const auto found = international.find(symbol); found != international.end())
    return std::string(found->second);
  if (const auto found = english.find(symbol); found != english.end() && region.is_english())
    return std::string(found->second);
  return std::nullopt;
}

/// For units that ICU lacks, or has under a name that nobody says. `+` stands for a space, and `#`
/// for the plural's ending.
std::optional<std::string> in_english(std::string_view number, std::string_view symbol) {
  static const UnitNames names = by_symbol(
      "kibibyte# KiB kiB, mebibyte# MiB, gibibyte# GiB, tebibyte# TiB, decibel# dB, kilovolt# kV,"
      "millivolt# mV, watt-hour# Wh, megawatt-hour# MWh, gigawatt-hour# GWh, terawatt-hour# TWh,"
      "milliamp-hour# mAh, frame#+per+second fps, revolution#+per+minute rpm RPM,"
      "beat#+per+minute bpm BPM, word#+per+minute wpm, part#+per+million ppm,"
      "pound#+per+square+inch psi PSI");
  const auto found = names.find(symbol);
  if (found == names.end()) return std::nullopt;
  std::string words = std::string(number).append(" ").append(found->second);
  std::ranges::replace(words, '+', ' ');
  return words.replace(words.rfind('#'), 1, number == "1" ? "" : "s");
}

}  // namespace

std::optional<std::string> with_unit(std::string_view number, std::string_view symbol,
                                     const Region& region) {
  std::string whole(symbol);
  std::erase_if(whole, [](char letter) { return letter == ' ' || letter == '.'; });
  if (const auto unit = unit_of(whole, region)) return region.measure(number, "unit/" + *unit);

  std::string_view below = whole;
  const std::string_view above = base::take_until(below, '/');
  const auto each = unit_of(below, region);
  if (!below.empty() && !each) return std::nullopt;
  const auto unit = unit_of(above, region);
  if (unit && each) {
    if (auto words = region.measure(number, "unit/" + *unit + "-per-" + *each)) return words;
  }
  if (!region.is_english()) return std::nullopt;
  const auto words = unit ? region.measure(number, "unit/" + *unit) : in_english(number, above);
  return words && each ? *words + " per " + *each : words;
}

}  // namespace troupe::text
