#include "report/formats/html/point_names.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "support/sorting.hpp"

namespace gpulife::html {
namespace {

constexpr double widest_name = 200;
constexpr double beside = 7;
constexpr int farthest_row = 14;

Box box_around(Spot spot, double radius) {
  return {spot.x - radius, spot.y - radius, spot.x + radius, spot.y + radius};
}

bool leader_crosses(const PlacedName& name, const Box& box) {
  constexpr int pieces = 40;
  for (int piece = 0; piece < pieces; ++piece) {
    const double along = static_cast<double>(piece) / pieces;
    const Spot spot{std::lerp(name.mark.x, name.anchor.x, along),
                    std::lerp(name.mark.y, name.anchor.y, along)};
    if (box.overlaps(box_around(spot, 0))) return true;
  }
  return false;
}

bool is_clear(const PlacedName& name, const std::vector<PlacedName>& placed,
              const std::vector<Spot>& marks, const Box& frame) {
  const auto& box = name.box;
  const auto collides = [&](const PlacedName& other) {
    return box.overlaps(other.box) || leader_crosses(name, other.box) || leader_crosses(other, box);
  };
  const auto is_covered = [&](Spot mark) { return box.overlaps(box_around(mark, 4)); };
  return box.left >= frame.left && box.right <= frame.right && box.top >= frame.top &&
         box.bottom <= frame.bottom && std::ranges::none_of(placed, collides) &&
         std::ranges::none_of(marks, is_covered);
}

// Nearest first.
std::vector<PlacedName> places_for(const NamedSpot& spot, double distance) {
  const auto text = shortened(spot.name, widest_name);
  const double width = text_width(text) + 6;
  // Names that stand off share their rows, and so pack tightly.
  const double first_row =
      distance > beside ? std::round(spot.at.y / line_height) * line_height : spot.at.y;
  std::vector<PlacedName> places;
  for (int row = -farthest_row; row <= farthest_row; ++row) {
    for (const double offset : {distance, -distance, distance + 30, -distance - 30}) {
      const Spot anchor{spot.at.x + offset, first_row + row * line_height};
      const double left = offset > 0 ? anchor.x : anchor.x - width;
      const Box box{left, anchor.y - line_height / 2, left + width, anchor.y + line_height / 2};
      places.push_back({text, box, spot.at, anchor, spot.alarming});
    }
  }
  sort_by(places, [](const PlacedName& place) {
    return std::hypot(place.anchor.x - place.mark.x, 2 * (place.anchor.y - place.mark.y));
  });
  return places;
}

std::vector<PlacedName> place_at(double distance, std::span<const NamedSpot> spots,
                                 const std::vector<Spot>& marks, const Box& frame) {
  std::vector<PlacedName> placed;
  for (const auto& spot : spots) {
    for (auto& place : places_for(spot, distance)) {
      if (!is_clear(place, placed, marks, frame)) continue;
      placed.push_back(std::move(place));
      break;
    }
  }
  return placed;
}

}  // namespace

std::vector<PlacedName> place_names(const std::vector<NamedSpot>& spots,
                                    const std::vector<Spot>& marks, const Box& frame) {
  const auto wanted = std::span(spots).first(std::min(spots.size(), most_names));
  std::vector<PlacedName> best;
  // In a crowd, names right beside their marks would be in the way of the others' lines.
  for (const double distance : {beside, 50.0, 110.0}) {
    if (best.size() == wanted.size()) break;
    auto placed = place_at(distance, wanted, marks, frame);
    if (placed.size() > best.size()) best = std::move(placed);
  }
  return best;
}

}  // namespace gpulife::html
