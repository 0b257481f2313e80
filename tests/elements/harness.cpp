#include "tests/elements/harness.h"

#include <gst/app/app.h>

#include <sstream>

namespace cudaj2k::test {
namespace {

/// The harness only remembers the newest caps, so each buffer takes its own along.
GQuark caps_mark() { return g_quark_from_static_string("test-caps"); }

GstPadProbeReturn remember_caps(GstPad* pad, GstPadProbeInfo* info, gpointer /*unused*/) {
  gst_mini_object_set_qdata(GST_MINI_OBJECT(info->data), caps_mark(), gst_pad_get_current_caps(pad),
                            [](gpointer caps) { gst_caps_unref(static_cast<GstCaps*>(caps)); });
  return GST_PAD_PROBE_OK;
}

Output with_caps(GstBuffer* buffer) {
  return {
      Ref<GstBuffer>(buffer),
      Ref<GstCaps>(static_cast<GstCaps*>(gst_mini_object_steal_qdata(GST_MINI_OBJECT(buffer), caps_mark())))};
}

/// GStreamer's own unpacker says what the bytes mean. It gives alpha first, and chroma at every pixel.
Plane read_component(GstVideoFrame& frame, guint c) {
  const GstVideoFormatInfo& format = *frame.info.finfo;
  const int unpacked_depth = static_cast<int>(gst_video_format_get_info(format.unpack_format)->depth[0]);
  Plane plane{GST_VIDEO_FRAME_COMP_WIDTH(&frame, c),
              GST_VIDEO_FRAME_COMP_HEIGHT(&frame, c),
              static_cast<int>(format.depth[c]),
              {}};
  std::vector<uint16_t> line(4 * (size_t{8} + frame.info.width));
  for (int y = 0; y < plane.height; ++y) {
    format.unpack_func(&format, GST_VIDEO_PACK_FLAG_NONE, line.data(), frame.data, frame.info.stride, 0,
                       y << format.h_sub[c], frame.info.width);
    for (size_t x = 0; std::cmp_less(x, plane.width); ++x) {
      const size_t at = 4 * (x << format.w_sub[c]) + (c + 1) % 4;
      plane.samples.push_back(
          (unpacked_depth == 8 ? reinterpret_cast<const uint8_t*>(line.data())[at] : line[at]) >>
          (unpacked_depth - plane.depth));
    }
  }
  return plane;
}

/// Puts every decoder of a pipeline on the backend under test, whoever adds it.
void choose_backend(GstElement* element) {
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "active-backend") == nullptr) return;
  gst_util_set_object_arg(G_OBJECT(element), "backend", backend().c_str());
}

void set_properties(GstElement* element, const std::string& properties) {
  std::istringstream words(properties);
  for (std::string name, value; std::getline(words >> std::ws, name, '=') >> value;)
    gst_util_set_object_arg(G_OBJECT(element), name.c_str(), value.c_str());
}

}  // namespace

void load_plugin() {
  static const bool loaded = [] {
    gst_init(nullptr, nullptr);
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
    const auto load = [](const char* file) {
      return Ref<GstPlugin>(gst_plugin_load_file(file, nullptr)) != nullptr;
    };
    const char* cinema = std::getenv("CUDAJ2K_CINEMA_PLUGIN");
    return load(environment("CUDAJ2K_PLUGIN").c_str()) && (cinema == nullptr || load(cinema));
  }();
  if (!loaded) throw std::runtime_error("cannot load the plugin");
}

std::vector<std::string> output_caps() {
  if (backend() == "cuda" && environment("CUDAJ2K_CUDA_MEMORY") == "true")
    return {"video/x-raw", "video/x-raw(memory:CUDAMemory)"};
  return {"video/x-raw"};
}

std::vector<std::string> all_formats() {
  Harness harness;
  const Ref<GstCaps> all(gst_pad_get_pad_template_caps(GST_VIDEO_DECODER_SRC_PAD(harness.element())));
  std::vector<std::string> formats;
  const std::vector<std::string> memories = output_caps();
  for (size_t m = 0; m < memories.size(); ++m) {
    const GValue* list = gst_structure_get_value(
        gst_caps_get_structure(all.get(), gst_caps_get_size(all.get()) - 1 - m), "format");
    for (guint i = 0; i < gst_value_list_get_size(list); ++i) {
      const std::string name = g_value_get_string(gst_value_list_get_value(list, i));
      formats.push_back(memories[m] + ",format=" + name);
    }
  }
  return formats;
}

GstBuffer* input_buffer(const Data& frame, size_t index) {
  GstBuffer* buffer = frame.empty() ? gst_buffer_new() : gst_buffer_new_memdup(frame.data(), frame.size());
  GST_BUFFER_PTS(buffer) = index * kPeriod;
  GST_BUFFER_DURATION(buffer) = kPeriod;
  return buffer;
}

std::string Output::field(const char* name) const {
  const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), name);
  g_autofree char* text = value == nullptr              ? g_strdup("")
                          : G_VALUE_HOLDS_STRING(value) ? g_value_dup_string(value)
                                                        : gst_value_serialize(value);
  return text;
}

Data Output::bytes() const {
  const Mapping mapping(buffer.get(), GST_MAP_READ);
  return {mapping.data(), mapping.data() + mapping.size()};
}

bool Output::in_cuda_memory() const {
  return gst_memory_is_type(gst_buffer_peek_memory(buffer.get(), 0), "gst.cuda.memory");
}

Image Output::image() const {
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, caps.get()) ||
      !gst_video_frame_map(&frame, &info, buffer.get(), GST_MAP_READ)) {
    throw std::runtime_error("the picture does not fit its caps");
  }
  Image image;
  for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS(&frame); ++c) image.push_back(read_component(frame, c));
  gst_video_frame_unmap(&frame);
  return image;
}

std::string complaint_in(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, nullptr);
  return std::string(GST_MESSAGE_TYPE_NAME(message)) + ": " + error->message + "\n";
}

std::string pop_complaints(GstBus* bus) {
  std::string lines;
  while (const Ref<GstMessage> message{
      gst_bus_pop_filtered(bus, static_cast<GstMessageType>(GST_MESSAGE_WARNING | GST_MESSAGE_ERROR))})
    lines += complaint_in(message.get());
  return lines;
}

Harness::Harness(const std::string& downstream, const std::string& upstream, const char* factory,
                 const std::string& properties) {
  load_plugin();
  bus_.reset(gst_bus_new());
  const Ref<GstElement> decoder(GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(factory, nullptr))));
  choose_backend(decoder.get());
  gst_element_set_bus(decoder.get(), bus_.get());
  set_properties(decoder.get(), properties);
  harness_ = gst_harness_new_with_element(decoder.get(), "sink", "src");
  gst_harness_set_sink_caps_str(harness_, downstream.c_str());
  gst_harness_set_src_caps_str(harness_, upstream.c_str());
  gst_pad_add_probe(harness_->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, remember_caps, nullptr, nullptr);
}

Harness::~Harness() {
  gst_bus_set_flushing(bus_.get(), TRUE);
  gst_harness_teardown(harness_);
}

void Harness::set(const std::string& properties) const { set_properties(element(), properties); }

double stat_of(GstElement* element, const char* name) {
  GstStructure* stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  const Ref<GstStructure> owned(stats);
  g_auto(GValue) number = G_VALUE_INIT;
  g_value_transform(gst_structure_get_value(stats, name), g_value_init(&number, G_TYPE_DOUBLE));
  return g_value_get_double(&number);
}

Output decode_one(const Data& frame, const std::string& downstream, const std::string& upstream,
                  const std::string& properties) {
  Harness harness(downstream, upstream);
  harness.set(properties);
  EXPECT_EQ(harness.push(frame), GST_FLOW_OK);
  if (const std::string complaints = harness.complaints(); !complaints.empty())
    throw std::runtime_error(complaints);
  Output output = harness.pull();
  EXPECT_EQ(harness.complaints(), "");
  return output;
}

Output Harness::pull() {
  GstBuffer* buffer = gst_harness_pull(harness_);
  if (buffer == nullptr) throw std::runtime_error("no picture came: " + complaints());
  return with_caps(buffer);
}

std::vector<Output> Harness::finish() {
  gst_harness_push_event(harness_, gst_event_new_eos());
  std::vector<Output> outputs;
  while (GstBuffer* buffer = gst_harness_try_pull(harness_)) outputs.push_back(with_caps(buffer));
  return outputs;
}

Pipeline::Pipeline(const std::string& description) {
  load_plugin();
  g_autoptr(GError) error = nullptr;
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(
      (description + " ! appsink name=sink sync=false wait-on-eos=false").c_str(), &error))));
  if (error != nullptr) throw std::runtime_error(error->message);
  for (const GList* child = GST_BIN_CHILDREN(get()); child != nullptr; child = child->next)
    choose_backend(GST_ELEMENT(child->data));
  const auto on_added = +[](GstBin*, GstBin*, GstElement* added, gpointer) { choose_backend(added); };
  g_signal_connect(get(), "deep-element-added", G_CALLBACK(on_added), nullptr);
}

std::vector<Output> Pipeline::play() const {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  const Ref<GstBus> bus(gst_element_get_bus(get()));
  const Ref<GstMessage> end(gst_bus_timed_pop_filtered(
      bus.get(), 60 * GST_SECOND, static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_EOS)));
  if (!end || GST_MESSAGE_TYPE(end.get()) != GST_MESSAGE_EOS) {
    if (end) gst_bus_post(bus.get(), gst_message_ref(end.get()));
    throw std::runtime_error("the pipeline did not reach its end: " + pop_complaints(bus.get()));
  }
  std::vector<Output> outputs;
  while (const Ref<GstSample> sample{gst_app_sink_try_pull_sample(GST_APP_SINK(element("sink").get()), 0)}) {
    outputs.push_back({Ref<GstBuffer>(gst_buffer_ref(gst_sample_get_buffer(sample.get()))),
                       Ref<GstCaps>(gst_caps_ref(gst_sample_get_caps(sample.get())))});
  }
  return outputs;
}

std::vector<Stream> make_clip(Recipe recipe, uint32_t count) {
  std::vector<Stream> clip;
  for (recipe.seed = 0; recipe.seed < count; ++recipe.seed) clip.push_back(encode_with_openjph(recipe));
  return clip;
}

std::string clip_source(const std::vector<Stream>& clip) {
  for (size_t i = 0; i < clip.size(); ++i)
    write_file(temporary("f" + std::to_string(i) + ".j2c"), clip[i].bytes);
  return "multifilesrc location=" + temporary("f%d.j2c").string() +
         " stop-index=" + std::to_string(clip.size() - 1) + " caps=" + kInputCaps;
}

}  // namespace cudaj2k::test
