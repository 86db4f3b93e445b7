#pragma once

// The key of every option, with its default. One without a default is unset unless it is given.

#include "config/values.h"

namespace gfnprof::opt {

inline constexpr TextKey preset{"preset"};
inline constexpr TextKey backend{"backend", "native"};
inline constexpr TextKey env{"env", "hypergrid"};
inline constexpr TextKey loss{"loss", "tb"};
inline constexpr TextKey compile{"compile", "eager"};
inline constexpr TextKey device{"device", "auto"};
inline constexpr SwitchKey debug{"debug", false};
inline constexpr TextKey script{"script"};
inline constexpr TextKey scriptFolder{"script_folder"};
inline constexpr TextKey param{"param"};
inline constexpr TextKey against{"against"};
inline constexpr TextKey revision{"revision"};
inline constexpr IntegerKey stepsPerIteration{"steps_per_iteration"};
inline constexpr TextKey iterationEnd{"iteration_end"};
inline constexpr IntegerKey batchSize{"batch_size", 32};
inline constexpr IntegerKey warmupIters{"warmup_iters", 50};
inline constexpr IntegerKey nIterations{"n_iterations", 200};
inline constexpr IntegerKey threads{"threads", 1};
inline constexpr IntegerKey repeats{"repeats", 1};
inline constexpr RealKey precision{"precision", 1.0};
inline constexpr RealKey maxSeconds{"max_seconds"};
inline constexpr SwitchKey turns{"turns", true};
inline constexpr SwitchKey profile{"profile", false};
inline constexpr IntegerKey seed{"seed", 0};
inline constexpr RealKey epsilon{"epsilon", 0.05};
inline constexpr RealKey lr{"lr", 1e-3};
inline constexpr RealKey lrLogz{"lr_logz", 0.1};
inline constexpr RealKey lrLogf{"lr_logf", 1e-3};
inline constexpr RealKey gradClip{"grad_clip", 1.0};
inline constexpr TextKey subtbWeighting{"subtb_weighting", "geometric_within"};
inline constexpr RealKey subtbLambda{"subtb_lambda", 0.9};
inline constexpr RealKey logRewardClipMin{"log_reward_clip_min"};
inline constexpr IntegerKey replayCapacity{"replay_capacity", 0};
inline constexpr IntegerKey replayBatchSize{"replay_batch_size"};
inline constexpr SwitchKey deterministic{"deterministic", false};
inline constexpr SwitchKey largeModels{"large_models", false};
inline constexpr IntegerKey rolloutWorkers{"rollout_workers", 0};
inline constexpr RealKey envCostUs{"env_cost_us", 0.0};
inline constexpr IntegerKey proxyMaxBatch{"proxy_max_batch", 256};
inline constexpr RealKey proxyMaxWaitUs{"proxy_max_wait_us", 200.0};
inline constexpr RealKey proxyTimeout{"proxy_timeout", 60.0};
inline constexpr IntegerKey proxyRetries{"proxy_retries", 3};
inline constexpr SwitchKey pinMemory{"pin_memory", false};
inline constexpr IntegerKey numRolloutSamples{"num_rollout_samples", 10};
inline constexpr IntegerKey rolloutSamplePeriod{"rollout_sample_period", 1000};
inline constexpr IntegerKey evalBatchSize{"eval_batch_size", 2048};
inline constexpr IntegerKey datasetThreads{"dataset_threads", 1};
inline constexpr SwitchKey datasetOnDevice{"dataset_on_device", false};
inline constexpr SwitchKey ignoreCache{"ignore_cache", false};
inline constexpr IntegerKey evalPeriod{"eval_period"};
inline constexpr TextKey profileFrom{"profile_from", "timed"};
inline constexpr IntegerKey profileSkipFirstSteps{"profile_skip_first_steps", 10};
inline constexpr IntegerKey profileWaitSteps{"profile_wait_steps", 10};
inline constexpr IntegerKey profileWarmupSteps{"profile_warmup_steps", 10};
inline constexpr IntegerKey profileActiveSteps{"profile_active_steps", 10};
inline constexpr IntegerKey profileRepeatSteps{"profile_repeat_steps", 1};
inline constexpr SwitchKey profileRecordShapes{"profile_record_shapes", false};
inline constexpr SwitchKey profileMemory{"profile_memory", false};
inline constexpr SwitchKey profileWithStack{"profile_with_stack", false};
inline constexpr SwitchKey profileWithFlops{"profile_with_flops", false};
inline constexpr SwitchKey profileWithModules{"profile_with_modules", false};
inline constexpr IntegerKey profileTableSize{"profile_table_size", 10};
inline constexpr TextKey torchCompileMode{"torch_compile_mode", "reduce-overhead"};
inline constexpr SwitchKey compileFullgraph{"compile_fullgraph", false};
inline constexpr SwitchKey compileCache{"compile_cache", false};
inline constexpr TextKey python{"python"};
inline constexpr SwitchKey isolate{"isolate", false};
inline constexpr SwitchKey noMemoryCheck{"no_memory_check", false};
inline constexpr RealKey childTimeout{"child_timeout", 1800};
inline constexpr TextKey runId{"run_id"};
inline constexpr IntegerKey checkpointPeriod{"checkpoint_period", 1000};
inline constexpr SwitchKey doNotLoadCheckpoint{"do_not_load_checkpoint", false};
inline constexpr SwitchKey testRun{"test_run", false};
inline constexpr TextKey logLevel{"log_level"};
inline constexpr SwitchKey quiet{"quiet", false};
inline constexpr TextKey wandbMode{"wandb_mode"};
inline constexpr TextKey wandbProject{"wandb_project"};
inline constexpr TextKey wandbEntity{"wandb_entity"};
inline constexpr SwitchKey wandbSilent{"wandb_silent", true};
inline constexpr SwitchKey wandbResume{"wandb_resume", true};
inline constexpr SwitchKey wandb{"wandb", false};
inline constexpr TextKey tensorboard{"tensorboard"};
inline constexpr RealKey trackerTimeout{"tracker_timeout", 120.0};

// The knobs of the environments.
inline constexpr IntegerKey hypergridNdim{"hypergrid_ndim", 2};
inline constexpr IntegerKey hypergridHeight{"hypergrid_height", 32};
inline constexpr IntegerKey hiddenDim{"hidden_dim", 256};
inline constexpr IntegerKey nHidden{"n_hidden", 3};
inline constexpr SwitchKey hypergridSharedTrunk{"hypergrid_shared_trunk", true};
inline constexpr IntegerKey ebmNdim{"ebm_ndim", 6};
inline constexpr IntegerKey isingSize{"ising_size", 6};
inline constexpr RealKey isingCoupling{"ising_coupling", 0.44};
inline constexpr IntegerKey lineNSteps{"line_n_steps", 5};
inline constexpr IntegerKey lineHiddenDim{"line_hidden_dim", 64};
inline constexpr IntegerKey lineNHidden{"line_n_hidden", 3};
inline constexpr RealKey lineStdMin{"line_std_min", 0.1};
inline constexpr RealKey lineStdMax{"line_std_max", 1.0};
inline constexpr IntegerKey bitseqWordSize{"bitseq_word_size", 3};
inline constexpr IntegerKey bitseqSeqSize{"bitseq_seq_size", 9};
inline constexpr IntegerKey bitseqNModes{"bitseq_n_modes", 5};
inline constexpr RealKey bitseqTemperature{"bitseq_temperature", 1.0};
inline constexpr IntegerKey bitseqMlpHiddenDim{"bitseq_mlp_hidden_dim", 128};
inline constexpr IntegerKey bitseqMlpNHidden{"bitseq_mlp_n_hidden", 3};
inline constexpr IntegerKey bitseqEmbeddingDim{"bitseq_embedding_dim", 64};
inline constexpr IntegerKey bitseqHiddenSize{"bitseq_hidden_size", 128};
inline constexpr IntegerKey bitseqNumLayers{"bitseq_num_layers", 2};
inline constexpr RealKey bitseqDropout{"bitseq_dropout", 0.0};
inline constexpr IntegerKey bitseqNumHeads{"bitseq_num_heads", 4};
inline constexpr SwitchKey efficientAttention{"efficient_attention", true};
inline constexpr TextKey diffusionTarget{"diffusion_target", "gmm2"};
inline constexpr IntegerKey diffusionNumSteps{"diffusion_num_steps", 32};
inline constexpr RealKey diffusionSigma{"diffusion_sigma", 5.0};
inline constexpr IntegerKey diffusionHiddenDim{"diffusion_hidden_dim", 64};
inline constexpr IntegerKey diffusionJointLayers{"diffusion_joint_layers", 2};
inline constexpr IntegerKey diffusionHarmonicsDim{"diffusion_harmonics_dim", 64};
inline constexpr IntegerKey diffusionTEmbDim{"diffusion_t_emb_dim", 64};
inline constexpr IntegerKey diffusionSEmbDim{"diffusion_s_emb_dim", 64};
inline constexpr SwitchKey diffusionZeroInit{"diffusion_zero_init", false};
inline constexpr IntegerKey diffusionDim{"diffusion_dim"};
inline constexpr IntegerKey diffusionNumComponents{"diffusion_num_components"};
inline constexpr IntegerKey diffusionTargetSeed{"diffusion_target_seed", 2};
inline constexpr SwitchKey diffusionKeepLogprobs{"diffusion_keep_logprobs", true};
inline constexpr IntegerKey diffusionLogfHiddenDim{"diffusion_logf_hidden_dim"};
inline constexpr IntegerKey diffusionLogfNHidden{"diffusion_logf_n_hidden"};
inline constexpr IntegerKey ringNNodes{"ring_n_nodes", 4};
inline constexpr IntegerKey ringEmbeddingDim{"ring_embedding_dim", 128};
inline constexpr IntegerKey ringNumConvLayers{"ring_num_conv_layers", 1};
inline constexpr RealKey ringReward{"ring_reward", 100.0};
inline constexpr RealKey ringRewardEps{"ring_reward_eps", 1e-6};

// What gfnprof adds to the options of a script's run.
inline constexpr TextKey name{"name"};
inline constexpr TextKey source{"source"};
/// Tells a script that gfnprof has started from one that recorded itself.
inline constexpr SwitchKey launched{"launched"};

// Settings that gfnprof adds to a case, and that no flag sets.
inline constexpr TextKey sweep{"sweep"};
inline constexpr IntegerKey repeat{"repeat"};
inline constexpr TextKey interface{"interface"};

}  // namespace gfnprof::opt
