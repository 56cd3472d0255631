#include "text/aloud/words.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/errors.hpp"

// Written forms, and the words that a person would say for each.
namespace troupe::text {
namespace {

void expect(std::string_view language,
            std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [written, said] : cases) BOOST_TEST(spoken_words(written, language) == said);
}

BOOST_AUTO_TEST_SUITE(words)

BOOST_AUTO_TEST_CASE(forms_that_look_like_another_kind) {
  expect("en-US", {{"Sprinkle on 1/2 cup", "Sprinkle on half a cup"},
                   {"$20 - $5 = $15", "twenty dollars minus five dollars equals fifteen dollars"},
                   {"$1.50-$2.50", "one dollar and fifty cents to two dollars and fifty cents"},
                   {"2*3*4 = 24", "two times three times four equals twenty-four"},
                   {"x < y and y > z", "x less than y and y greater than z"},
                   {"A novel called 1984", "A novel called nineteen eighty-four"},
                   {"He called 911", "He called nine one one"},
                   {"A ring 300 km wide", "A ring three hundred kilometers wide"},
                   {"2 500 000 or 1 000 500",
                    "two million five hundred thousand or one million five hundred"},
                   {"by 24:00", "by twenty-four hundred"},
                   {"do it¹ now", "do it now"}});
}

BOOST_AUTO_TEST_CASE(numbers) {
  expect("en-US",
         {{"3,497 items", "three thousand four hundred ninety-seven items"},
          {"1000000", "one million"},
          {"3.14 and .5", "three point one four and point five"},
          {"0.05", "zero point zero five"},
          {"agent 007", "agent zero zero seven"},
          {"the 21st, 2nd and 103rd", "the twenty-first, second and one hundred third"},
          {"-4 or −2.5", "minus four or minus two point five"},
          {"1,2,3", "one, two, three"},
          {"1048576 bytes", "one million forty-eight thousand five hundred seventy-six bytes"},
          {"an MP3 of H₂O", "an MP three of H two O"},
          {"A4 paper in 3D", "A-four paper in three D"},
          {"flight BA2490 in 1080p", "flight BA twenty-four ninety in ten eighty p"},
          {"5 000 or 12\u202F345", "five thousand or twelve thousand three hundred forty-five"},
          {"two F-16s", "two F-sixteens"},
          {"COVID-19", "COVID-nineteen"},
          {"1s and 0s", "ones and zeros"},
          {"100s of them", "hundreds of them"},
          {"2.5M users, 3bn cells, 5m people",
           "two point five million users, three billion cells, five million people"}});
  expect("en-GB",
         {{"105", "one hundred and five"}, {"2,345", "two thousand three hundred and forty-five"}});
}

BOOST_AUTO_TEST_CASE(years) {
  expect("en-US",
         {{"in 1455", "in fourteen fifty-five"},
          {"1905, 1900, 2001, 2021",
           "nineteen oh five, nineteen hundred, two thousand one, twenty twenty-one"},
          {"1984 was cold", "nineteen eighty-four was cold"},
          {"the 2019 elections", "the twenty nineteen elections"},
          {"a pile of 1984 items", "a pile of one thousand nine hundred eighty-four items"},
          {"1066 AD", "ten sixty-six AD"},
          {"the 1990s and the '80s", "the nineteen nineties and the eighties"},
          {"the 1900s and 2000s", "the nineteen hundreds and two thousands"},
          {"in her 30s", "in her thirties"},
          {"class of '99", "class of ninety-nine"},
          {"© 2020 Acme™", "copyright twenty twenty Acme"},
          {"Copyright (C) 2007", "Copyright two thousand seven"}});
}

BOOST_AUTO_TEST_CASE(roman_numerals) {
  expect("en-US", {{"Chapter IV", "Chapter four"},
                   {"CHAPTER XLII.", "CHAPTER forty-two."},
                   {"Henry VIII", "Henry the eighth"},
                   {"Henry VIII's wives", "Henry the eighth's wives"},
                   {"Elizabeth I was queen", "Elizabeth the first was queen"},
                   {"under Charles V.", "under Charles the fifth."},
                   {"Pope John Paul II", "Pope John Paul the second"},
                   {"John Smith III", "John Smith the third"},
                   {"World War II", "World War two"},
                   {"After World War I the map changed", "After World War one the map changed"},
                   {"Act Ⅳ", "Act four"},
                   {"Louis ⅩⅣ", "Louis the fourteenth"},
                   {"Act I, Scene V", "Act one, Scene five"},
                   {"Parts II and IV", "Parts two and four"},
                   {"type I diabetes", "type one diabetes"},
                   {"Rocky IV", "Rocky four"},
                   {"Super Bowl LVIII", "Super Bowl fifty-eight"},
                   {"MCMXCIV", "nineteen ninety-four"},
                   {"IV. The Storm", "four. The Storm"},
                   {"(i) this, or (ii) that", "(one) this, or (two) that"},
                   {"this; iv. that", "this; four. that"},
                   {"vi.", "six."},
                   {"an IV drip", "an I.V drip"},
                   {"edit it in vi", "edit it in V.I"}});
}

BOOST_AUTO_TEST_CASE(fractions) {
  expect("en-US", {{"1/2 cup", "half a cup"},
                   {"3/4 tsp", "three quarters of a teaspoon"},
                   {"1/2 a day", "half a day"},
                   {"¼ mile", "a quarter of a mile"},
                   {"1 1/2 cups", "one and a half cups"},
                   {"2½ lb", "two and a half pounds"},
                   {"a 1/2 inch pipe", "a half inch pipe"},
                   {"2/3 of them", "two thirds of them"},
                   {"⅛", "one eighth"},
                   {"1/100th", "one hundredth"},
                   {"rated 4/5", "rated four out of five"},
                   {"a solid 8/10", "a solid eight out of ten"},
                   {"step 1/3", "step one of three"},
                   {"open 24/7", "open twenty-four seven"},
                   {"a 50/50 chance", "a fifty fifty chance"}});
}

BOOST_AUTO_TEST_CASE(units) {
  expect("en-US",
         {{"20 km/h", "twenty kilometers per hour"},
          {"3 kWh", "three kilowatt-hours"},
          {"32ft", "thirty-two feet"},
          {"-1.5 °C", "minus one point five degrees Celsius"},
          {"70℉", "seventy degrees Fahrenheit"},
          {"turn 90°", "turn ninety degrees"},
          {"1 kg, 1.5 kg", "one kilogram, one point five kilograms"},
          {"a 5 km run", "a five kilometer run"},
          {"the 10-km race", "the ten kilometer race"},
          {"5 lbs. of flour", "five pounds of flour"},
          {"12 fl oz", "twelve fluid ounces"},
          {"900 sq ft", "nine hundred square feet"},
          {"40 m²", "forty square meters"},
          {"9.8 m/s²", "nine point eight meters per second squared"},
          {"1.0 ms", "one point zero milliseconds"},
          {"5m tall, wait 5m, max=5m", "five meters tall, wait five minutes, max equals five m"},
          {"after 3600s", "after three thousand six hundred seconds"},
          {"88 ㎡ or 9 m2", "eighty-eight square meters or nine square meters"},
          {"2 m&ms", "two m&ms"},
          {"60 mph", "sixty miles per hour"},
          {"1500 m", "one thousand five hundred meters"},
          {"16 GB at 100 Mbps", "sixteen gigabytes at one hundred megabits per second"},
          {"4 MiB/s", "four mebibytes per second"},
          {"5 mg/kg", "five milligrams per kilogram"},
          {"2.4GHz", "two point four gigahertz"},
          {"60 fps", "sixty frames per second"},
          {"wait 30s or 200 ms", "wait thirty seconds or two hundred milliseconds"},
          {"1h30m5s", "one hour thirty minutes five seconds"},
          {"12 V, 60 W", "twelve volts, sixty watts"},
          {"15%", "fifteen percent"},
          {"6 in. wide", "six inches wide"},
          {"1 in 5", "one in five"},
          {"5'10\"", "five foot ten"},
          {"a 27\" screen", "a twenty-seven inch screen"},
          {"5G", "five G"}});
  expect("en-GB", {{"2 l over 3 km", "two litres over three kilometres"}});
}

BOOST_AUTO_TEST_CASE(prices) {
  expect("en-US", {{"$5.30", "five dollars and thirty cents"},
                   {"$1, $1.01", "one dollar, one dollar and one cent"},
                   {"$0.99 or $12.00.", "ninety-nine cents or twelve dollars."},
                   {"£1,200.5", "one thousand two hundred pounds and fifty pence"},
                   {"€3 or 4 €", "three euros or four euros"},
                   {"$2.5 million", "two point five million dollars"},
                   {"$40k, ¥3bn", "forty thousand dollars, three billion yen"},
                   {"$0.125", "zero point one two five dollars"},
                   {"$1999", "one thousand nine hundred ninety-nine dollars"},
                   {"a $5 bill", "a five dollar bill"},
                   {"50¢", "fifty cents"},
                   {"USD 20 or 18 EUR", "twenty dollars or eighteen euros"},
                   {"$9/month", "nine dollars per month"},
                   {"-$3", "minus three dollars"}});
}

BOOST_AUTO_TEST_CASE(ranges) {
  expect("en-US", {{"pages 10–20", "pages ten to twenty"},
                   {"5-10km", "five to ten kilometers"},
                   {"1.5-2.5", "one point five to two point five"},
                   {"10%-20%", "ten percent to twenty percent"},
                   {"100-1000", "one hundred to one thousand"},
                   {"512-1024 bytes", "five hundred twelve to one thousand twenty-four bytes"},
                   {"$5-$10", "five to ten dollars"},
                   {"$5k-10k", "five thousand dollars to ten thousand dollars"},
                   {"1939-1945", "nineteen thirty-nine to nineteen forty-five"},
                   {"1914–18", "nineteen fourteen to eighteen"},
                   {"2015-present", "twenty fifteen to the present"},
                   {"1st-3rd", "first to third"},
                   {"May 2020-Jan 2021", "May twenty twenty to January twenty twenty-one"},
                   {"split 50-50", "split fifty fifty"},
                   {"won 3-1", "won three to one"},
                   {"9:00-17:30", "nine o'clock to seventeen thirty"},
                   {"Mon-Fri, 9am-5pm", "Monday to Friday, nine A.M to five P.M"}});
}

BOOST_AUTO_TEST_CASE(times) {
  expect("en-US", {{"9:05", "nine oh five"},
                   {"9:00, 17:00", "nine o'clock, seventeen hundred"},
                   {"at 9:30 PM", "at nine thirty P.M"},
                   {"7:00 p.m. today", "seven P.M today"},
                   {"until 8 p.m.", "until eight P.M."},
                   {"5.30pm", "five thirty P.M"},
                   {"12:30:01", "twelve thirty and one second"},
                   {"John 3:16", "John three sixteen"},
                   {"odds of 3:1", "odds of three to one"}});
}

BOOST_AUTO_TEST_CASE(dates_go_by_the_region) {
  expect("en-US", {{"3/4/2021", "March fourth, twenty twenty-one"},
                   {"23/4/05", "April twenty-third, oh five"},
                   {"2026-12-25", "December twenty-fifth, twenty twenty-six"},
                   {"3.4.2021", "April third, twenty twenty-one"},
                   {"On Dec. 2, 1900", "On December second, nineteen hundred"},
                   {"11 May", "the eleventh of May"},
                   {"The 1st of June 1999", "The first of June, nineteen ninety-nine"},
                   {"March 3-5", "March third to fifth"},
                   {"Sept. 2020", "September twenty twenty"},
                   {"Mon, 02 Jan 2023", "Monday, the second of January, twenty twenty-three"},
                   {"04-Mar-2021", "the fourth of March, twenty twenty-one"},
                   {"due 3/4", "due March fourth"},
                   {"2021-03-04T10:15:00Z", "March fourth, twenty twenty-one at ten fifteen UTC"}});
  expect("en_US", {{"3/4/21", "March fourth, twenty-one"}});
  expect("en-CA", {{"3/4/21", "March fourth, twenty-one"}});
  expect("en-GB", {{"3/4/2021", "the third of April, twenty twenty-one"}});
  expect("en-AU", {{"12/25/21", "the twenty-fifth of December, twenty-one"}});
}

BOOST_AUTO_TEST_CASE(phone_numbers_and_other_codes) {
  expect("en-US", {{"Call 555-1234", "Call five five five, one two three four"},
                   {"Call 4155550123", "Call four one five five five five zero one two three"},
                   {"(415) 555-0123", "four one five, five five five, zero one two three"},
                   {"1-800-555-0199", "one, eight zero zero, five five five, zero one nine nine"},
                   {"+44 20 7946 0958",
                    "plus four four, two zero, seven nine four six, zero nine five eight"},
                   {"020 7946 0958", "zero two zero, seven nine four six, zero nine five eight"},
                   {"dial 911", "dial nine one one"},
                   {"call 500 people", "call five hundred people"},
                   {"ext. 204", "extension two zero four"},
                   {"Your PIN is 1984.", "Your PIN is one nine eight four."},
                   {"MA 02110-1301", "MA zero two one one zero, one three zero one"},
                   {"Austin, TX 78701", "Austin, TX seven eight seven zero one"},
                   {"order #48213", "order number four eight two one three"},
                   {"v2.10.1", "version two point ten point one"},
                   {"Sections 3.1-3.5", "Sections three point one to three point five"},
                   {"1.10. Licence", "one point ten. Licence"},
                   {"ISO 639-1", "ISO six hundred thirty-nine dash one"},
                   {"Sphinx 5.1's", "Sphinx five point one's"},
                   {"Python 3.11", "Python three point eleven"},
                   {"192.168.0.1", "one nine two dot one six eight dot zero dot one"},
                   {"0x1F", "zero X one F"},
                   {"ann@example.org", "ann at example dot org"},
                   {"notes.txt", "notes dot txt"}});
}

BOOST_AUTO_TEST_CASE(abbreviations) {
  expect("en-US", {{"No. 7", "Number seven"},
                   {"cats vs. dogs", "cats versus dogs"},
                   {"Roe v. Wade", "Roe versus Wade"},
                   {"Mr. and Mrs Lee, Ms. Day", "Mister and Missus Lee, Miz Day"},
                   {"Ask Dr. Lee", "Ask Doctor Lee"},
                   {"on Elm Dr.", "on Elm Drive."},
                   {"St. Louis", "Saint Louis"},
                   {"Main St. is near", "Main Street is near"},
                   {"12 Oak St. Boston", "twelve Oak Street Boston"},
                   {"5th Ave., Apt. 3", "fifth Avenue, Apartment three"},
                   {"Lt. Col. Smith Jr.", "Lieutenant Colonel Smith Junior."},
                   {"Mt. Hood", "Mount Hood"},
                   {"Acme Inc. grew", "Acme Incorporated grew"},
                   {"fruit, e.g. figs, etc.", "fruit, for example figs, et cetera."},
                   {"i.e., none", "that is, none"},
                   {"approx. 5", "approximately five"},
                   {"Lee et al. say", "Lee and others say"},
                   {"Fig. 2, Vol. II, pp. 3-4", "Figure two, Volume two, pages three to four"},
                   {"c. 1450", "circa fourteen fifty"},
                   {"tea w/o milk", "tea without milk"}});
}

BOOST_AUTO_TEST_CASE(signs) {
  expect("en-US",
         {{"2 + 2 = 4", "two plus two equals four"},
          {"5 - 3 = 2", "five minus three equals two"},
          {"6 × 7 = 42", "six times seven equals forty-two"},
          {"a 3x4 grid", "a three by four grid"},
          {"3x faster", "three times faster"},
          {"x² and 10⁶", "x squared and ten to the power of six"},
          {"1e-5", "one times ten to the power of minus five"},
          {"~5, ±2, <3, ≥4",
           "about five, plus or minus two, less than three, greater than or equal to four"},
          {"ages 18+", "ages eighteen plus"},
          {"we're #1", "we're number one"},
          {"§ 5", "section five"},
          {"salt & pepper and/or oil", "salt and pepper and or oil"},
          {"C++ or C#", "C plus plus or C sharp"},
          {"as shown²", "as shown"}});
}

BOOST_AUTO_TEST_CASE(characters_have_one_spelling) {
  expect("en-US", {{"re\u0301sume\u0301", "résumé"},
                   {"ﬁne 𝐛𝐨𝐥𝐝 ＡＢ１", "fine bold AB one"},
                   {"hy\u00ADphen in\u200Bvisible", "hyphen invisible"},
                   {"it’s 5\u00A0kg", "it's five kilograms"},
                   {"\x1B[1;31mred\x1B[0m", "red"},
                   {"\x1B]8;;http://a.example\x1B\\link\x1B]8;;\x1B\\", "link"},
                   {"N\bNA\bA _\bx", "NA x"}});
}

BOOST_AUTO_TEST_CASE(ordinary_text_stays_as_it_is) {
  for (const char* text : {"So am I.",
                           "I told Henry I would go.",
                           "Mary I think is right.",
                           "The part I like is over.",
                           "In this chapter I explain.",
                           "The Book I Read",
                           "Malcolm X and Vitamin C",
                           "Appendix C, Part D",
                           "a CD, an MD, size XL, the MIX",
                           "Henry V. Jones",
                           "James I. Smith",
                           "Xi Jinping",
                           "I said no. Then I left.",
                           "May I march in May?",
                           "the sun sat on the Sun",
                           "a Ph.D. from the U.S. in R&D",
                           "It is a fig.",
                           "He was in. She was out.",
                           "a well-known co-op",
                           "“Why?” she asked—twice…",
                           "Type I/O here"})
    BOOST_TEST(spoken_words(text, "en-US") == text);
}

BOOST_AUTO_TEST_CASE(another_language_gets_no_english_word) {
  for (const auto& [language, written, said] : std::initializer_list<std::array<const char*, 3>>{
           {"de_DE", "20 km/h bei -1,5 °C",
            "20 Kilometer pro Stunde bei minus eins Komma fünf Grad Celsius"},
           {"de", "am 3.4.2021 für €5", "am 3. April 2021 für 5 Euro"},
           {"de", "Dr. No. 7 vs. Kapitel IV, 1/2 in 9:30", "Dr. No. 7 vs. Kapitel IV, 1/2 in 9:30"},
           {"fr-FR", "le 3/4/2021, 1 kg et 2 kg", "le 3 avril 2021, 1 kilogramme et 2 kilogrammes"},
           {"fr", "en 1789 l'an, les 2 ft", "en 1789 l'an, les 2 ft"},
           {"es", "15 % al +34 912 345 678", "15 por ciento al + 3 4 9 1 2 3 4 5 6 7 8"},
           {"fr", "1 000 km, -0, -4x", "1 000 kilomètres, -0, -4x"},
           {"ru", "2021-04-03", "3 апреля 2021"},
           {"jbo", "20 km, 3/4/2021", "20 km, 3/4/2021"},
           {"", "20 km", "20 km"}})
    BOOST_TEST(written_out(written, language) == said);
  expect("de", {{"21 oder 1.000,5", "einundzwanzig oder eintausend Komma fünf"}});
  expect("uk", {{"2 km", "два кілометри"}});
  expect("ml", {{"21", "21"}});  // ICU cannot spell its numbers.
}

BOOST_AUTO_TEST_CASE(a_lexicon_goes_before_the_rules) {
  const Lexicon lexicon{{"IV", "ivy"}, {"Q1", "the 1st quarter"}, {"Nguyen", "/wɪn/"}};
  BOOST_TEST(spoken_words("Chapter IV, Q1", "en", lexicon) == "Chapter ivy, the first quarter");
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"no IPA", "Nguyen"},
                              [&] { spoken_words("Ask Nguyen", "en", lexicon); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::text
